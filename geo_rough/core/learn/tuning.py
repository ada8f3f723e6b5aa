"""Every constant that steers learning, with its reason.

Modules read them as `tuning.NAME`, so that benchmarks/defaults.py can cross-validate other values.
"""

# The rows that are learned from.

MAX_ROWS = 24_000
"""Weighted rules are grown on at most this many rows and counted on all, so time is linear."""
MIN_ROWS_PER_CLASS = 300
"""A sample keeps this many rows of each class, so that a rare class is not sampled away."""
CLASS_WEIGHT_POWER = 0.3
"""A row of a class of n weighs n to minus this. It lifts rare classes at no cost in accuracy."""
FEW_ATTRIBUTES = 20
"""Up to this many are searched for sharp steps, and on all their bins. More would take long."""
USUAL_SUPPORT = 3
ROWS_PER_SUPPORT = 40
"""A rule on fewer rows is chance. But a textbook's table needs them, so less is asked below 80."""

# The test of whether an attribute tells anything.

ROWS_TO_TEST_QUANTITIES = 100
ROWS_TO_TEST_CATEGORIES = 500
"""On fewer rows than these two the tests have too little power, and every attribute passes."""
ALONE_Z = 4.0
TOGETHER_Z = 5.5
"""The z scores to pass alone and given another. Pairs are many, so chance needs a higher bar."""
PARTNERS = 20
PAIR_ROWS = 4_000
ROWS_PER_VALUE = 10
"""The test in pairs takes so many partners, and a sample, which keeps its cost linear."""
COARSE_BINS = 4
"""The bins of a quantity's significance in a report. On fine ones, any attributes are enough."""

# One weighted rule.

MAX_CONDITIONS = 4
"""A reader can hold this many in mind, and a fifth gains no accuracy."""
MAX_RARE_CONDITIONS = 7
"""A rare class may need this many before any rule has it in the majority."""
SPARE_STEPS = 1
"""Growth takes this many steps more than it has conditions, so that an interval can close."""
SEARCH_ROWS = 800
"""A rule is grown on about this many rows, and then placed on all. More gain nothing."""
ROWS_PER_BIN = 10
"""An attribute with hundreds of categories needs more rows than that, to sort them."""
SEARCH_BINS = 24
"""Among more than a few attributes, growth joins bins into at most so many, which is quicker."""
SMOOTHING = 12.0
"""Added to a rule's curvature in its gain, so that wide rules beat lucky narrow ones."""
CF_MARGIN = 0.1
"""The search aims this far above the least CF, as it only estimates CF from a sample."""
PURITY = 0.5
"""A gain counts by this power of the CF. That raises the usual CF by 0.1, and costs no accuracy."""
CONDITION_COST = 0.05
"""A condition must raise its rule's gain by this share. That saves 7% of them, and no accuracy."""
PRIOR_PREFERENCE = 0.15
"""The lightest attribute's gains count this much less, so prior weights settle only near ties."""

# A set of weighted rules.

MAX_RULES = 360
"""Unless more are asked for. Past this, few would read them, and an ensemble does better."""
RIDGE = 2.0
"""The penalty on squared weights, which spreads the vote over several rules."""
ROWS_FOR_FULL_PENALTY = 200
"""On fewer rows the ridge and the smoothing shrink in proportion, lest they outweigh the data."""
MIN_GAIN = 0.02
"""A rule must lower the log loss by this much, or the search has found nothing."""
LOST_HOPE = 0.7
TRIES_PER_CLASS = 3
"""After a failed try a class is expected to gain less. After so many in a row, growth ends."""
GROWTH = 1.45
"""The number of rules grows by this factor between fits of all weights, and between validations."""
SPARE_RULES = 1.0
FOLD_SPARE = 0.5
"""For each rule added, so many more are grown, and the least useful go. Folds save time on this."""
POLISHES = 4
POLISH_SHARE = 0.25
"""The final rules are regrown so often, with this share of spare ones. That gains half a point."""
FEW_RULES = 15
"""Up to this many, a fold's rules are polished too, or a simple truth would seem to need more."""
TWINS = 0.85
"""Of two rules on the same attributes that share this much of their rows, one goes."""
WEIGHT_STEPS = 4
"""The steps of each fit of all weights. They start from the last weights, so few are enough."""
FINAL_WEIGHT_STEPS = 40
"""The steps of the last fit, which should converge to the digit that is printed."""

# The choice of attributes and of the number of rules.

FOLDS = 5
"""Fewer folds judge models of too few rows, and more take longer."""
MIN_ROWS_TO_HOLD_OUT = 40
"""On fewer rows, held-out quality is mostly chance, so quality is that on the training rows."""
QUALITY_POWER = 0.5
"""In quality a class of n counts as n to this power, so that a rare one is not given up lightly."""
QUALITY_SOFTNESS = 0.5
"""A class that leads by this much counts as 73% right. That steadies quality from step to step."""
TOLERANCE = 0.003
TOLERANCE_PER_ATTRIBUTE = 1.3e-4
MAX_TOLERANCE = 0.02
"""The default grows with the table's width: more is to be gained, and more sizes can be lucky."""
PROBE_RULES = 15
PROBE_RULES_PER_CLASS = 5
ROWS_PER_PROBE_RULE = 100
MAX_PROBE_RULES = 120
"""Attributes are compared with few rules, for speed. Many classes or rows need more of them."""
SHRINK = 0.7
MANY_ATTRIBUTES = 45
"""Each step keeps this share of the attributes, or of many its square. Finer steps are noise."""
CLEARLY_WORSE = 0.04
"""Dropping ends this far below the best quality and the tolerance, as it does not come back."""
ROWS_PER_RULE = 0.4
LEAST_RULE_PRICE = 7e-5
"""A rule must get so many more held-out rows right, and add this much quality, to be worth it."""
ROWS_PER_POLYGON = 20
"""The cells of a polygon are near copies, so in that price they count as at most so many rows."""
RULE_TOLERANCE = 0.002
"""Fewer rules are taken if they lose only this, as the rest then patch what chance left."""
PATIENCE = 2
"""Growth is judged over this many steps, as a single one may fail by chance."""

# Normalized differences.

MAX_DIFFERENCES = 24
"""Those after the first two dozen add no more separation, even among 200 bands."""
DIFFERENCE_GAIN = 0.01
"""They must add this much quality. They are harder to read, and with few polygons they mislead."""
MAX_BAND_RATIO = 30
"""Bands whose usual values differ more than this are not alike in kind, and are never paired."""

# The ensemble.

ENSEMBLE_RULES = 4_000
MIN_ENSEMBLE_RULES = 300
"""It tries a rule for each row, within these. More add little accuracy, but slow the map."""
ENSEMBLE_CONDITIONS = 10
"""Nobody reads these rules, so they may be as long as helps."""
ENSEMBLE_STEP = 0.25
MIN_ENSEMBLE_STEP = 0.08
"""The share of its best weight that a rule takes. A small table, which soon overfits, gets less."""
ENSEMBLE_ATTRIBUTES = 0.3
"""The share of the attributes that each condition is chosen from, as in a random forest."""
ENSEMBLE_SMOOTHING = 3.0
ENSEMBLE_RIDGE = 1.0
"""Small steps already guard against chance, so an ensemble needs less of these two."""

# Sequential covering.

COVERING_RULES = 500
"""A list is cut to this many, unless the user sets its length or its least support."""
COVERING_ROWS = 60_000
HISTOGRAM_ROWS = 2_000
ROWS_PER_CATEGORY = 20
"""A list is grown on a sample, and each step judges by the start of that, so time is linear."""
JITTER = 0.1
"""The noise on copies of the rows, in standard deviations. The margin gains a point of accuracy."""
FILLED_ROWS = 16_000
MAX_COPIES = 4
MAX_RARE_COPIES = 12
"""A small table is filled towards so many rows with copies. More take longer and gain nothing."""
MIN_ROWS_TO_JITTER = 100
MIN_CUTS_TO_JITTER = 8
"""A textbook's table, and a quantity of few values, are meant exactly."""
CUBE_ROOTS_PER_SUPPORT = 2.8
ROWS_PER_LIST_SUPPORT = 1_000
"""The least support grows as a cube root, and then as a share, which bounds the number of rules."""
WEAK_MARGIN = 0.25
SCRAP_SUPPORTS = 12
SCRAP_ROWS = 100
"""A rule goes if its CF is under 0.75 and it is this small. The rules nearby do as well."""
SUPPORT_TRIES = 5
SUPPORT_POWER = 1.2
NEAR_THE_LIMIT = 1.25
"""For a short list the support is raised so often, by this power of the excess, until near."""
