"""The folds that learning and assessment share: which rows stay together, and what they hide."""
