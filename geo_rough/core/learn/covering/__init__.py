"""The learner of lists in which one rule decides. It covers each class with rules in turn.

`learner` runs the other modules in this order.

sample  draws the rows that rules are grown on
grow    grows one rule after another
cover   counts those rules on the whole table
rank    makes a decision list of them

`ordered` uses the same parts for ordered classes.
"""
