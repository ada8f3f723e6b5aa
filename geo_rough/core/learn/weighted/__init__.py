"""The default learner: short rules that vote with weights.

A class's sum is the weight of its rules that match, and softmax turns the sums into shares. Rules
and weights are chosen to lower the log loss of those shares, as in ENDER (Dembczyński, Kotłowski
and Słowiński 2010). Unlike there, each rule must also be true on its own.

loss      the log loss of a vote, and the weights that make it least
gain      what a rule must be like, and how good a term is
grow      grows one rule on a sample, where the loss falls most
place     moves its conditions, going by all the rows
booster   adds rules, and drops those that others have made useless
finish    counts the rules on the whole table, and rounds their weights
ensemble  takes thousands of small steps in place of a few large ones
"""
