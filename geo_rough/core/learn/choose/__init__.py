"""The choice of attributes and of the number of rules, by cross-validation.

folds        says which rows are held out
copies       sets aside constants and copies
screen       sets aside what tells nothing about the class
differences  proposes normalized differences of bands
trial        learns from the rows of one fold, and is judged on the others
search       compares the trials, and chooses
"""
