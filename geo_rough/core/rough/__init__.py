"""Rough-set theory: granules, approximations, reducts and dominance.

Read the modules in this order.

granules        the indiscernibility relation, whose classes are called granules
approximations  the `lower` and `upper` approximations, with variable precision
table           the `KnowledgeTable`, with its `dependency`, `reduct` and `core`
dispensable     the attributes that can go, and the core of those that cannot
greedy_reduct   one reduct, found quickly
all_reducts     every reduct at β = 0, with the help of `bitsets` and within a `budget`
beta_reducts    every reduct at β > 0
dominance       the same ideas for ordered attributes and classes

The `certainty` of a rule is defined with `Rule`, in `core.rules.rule`.
"""
