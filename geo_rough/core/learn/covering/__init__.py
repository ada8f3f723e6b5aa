"""The default learner, which covers each class with rules in turn."""
