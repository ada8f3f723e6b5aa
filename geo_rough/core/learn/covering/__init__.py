"""The default learner, which covers each class with rules in turn.

`learner` runs the other modules in this order.

sample  draws the rows that rules are grown on
screen  chooses the attributes
grow    grows one rule after another
cover   counts those rules on the whole table
rank    makes a decision list of them

`ensemble` and `ordered` use the same parts for rules that vote, and for ordered classes.
"""
