"""Rules clustered into a tree, and searched along the most promising path.

After Nowak-Brzezińska, Jach and Wakulicz-Deja (2012). docs/rough-sets.md defines what the paper
leaves open: how alike two rules are, and where mAHC stops.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

import numpy as np

from ...errors import InputError, LimitError
from ...names import find_name
from ..arrays import Array
from ..rules.rule import Condition

Linkage = Literal["complete", "average", "single"]

MAX_TREE_RULES = 5_000
COVERAGES = {"hybrid": 0.75, "descriptor": 1.0, "attribute": 0.0}
"""C1, the weight of descriptor coverage. Attribute coverage has the rest."""
_SIZE_IN_TIES = 1e-10
"""What each rule of a cluster adds to its distance: only enough to settle a tie."""
_ATTRIBUTES_IN_TIES = 1e-3
"""How much more alike two rules are for testing the same attributes."""
_ITEMS_AT_ONCE = 1024


def _jaccard(owners: Array, items: Array, rule_count: int) -> Array:
    """Return the share of their items that both have, for every two rules.

    The rule at position `owners[n]` has the item numbered `items[n]`.
    """
    item_count = int(items.max()) + 1
    shared = np.zeros((rule_count, rule_count), np.float32)
    for first in range(0, item_count, _ITEMS_AT_ONCE):
        stop = min(first + _ITEMS_AT_ONCE, item_count)
        inside = (first <= items) & (items < stop)
        block = np.zeros((rule_count, stop - first), np.float32)
        block[owners[inside], items[inside] - first] = 1
        shared += block @ block.T
    sizes = np.bincount(owners, minlength=rule_count)
    shared /= np.add.outer(sizes, sizes, dtype=np.float32) - shared
    return shared


def _merges(distances: Array, linkage: str, size_weight: float) -> Iterator[tuple[int, int, float]]:
    """Yield the two slots and the distance of each merge, by the nearest-neighbour chain.

    The merged cluster keeps the first slot. `distances` is overwritten.
    """
    sizes = np.ones(len(distances))
    emptied = np.zeros(len(distances))
    np.fill_diagonal(distances, np.inf)
    chain = [0]
    for _ in range(len(distances) - 1):
        while True:
            costs = distances[chain[-1]] + (emptied + size_weight * sizes)
            nearest = int(costs.argmin())
            if len(chain) > 1 and (costs[chain[-2]] <= costs[nearest] or nearest in chain):
                break
            chain.append(nearest)
        one, other = sorted(chain[-2:])
        del chain[-2:]
        yield one, other, float(distances[one, other])
        merged = _linked(distances[[one, other]], sizes[[one, other]], linkage)
        merged[one] = np.inf
        distances[one] = merged
        distances[:, one] = merged
        sizes[one] += sizes[other]
        emptied[other] = np.inf
        if not chain:
            chain.append(one)


def _linked(pair: Array, sizes: Array, linkage: str) -> Array:
    """Return a merged cluster's distances, from those of its two parts."""
    if linkage == "average":
        return np.asarray(np.average(pair, axis=0, weights=sizes))
    if linkage == "complete":
        return np.asarray(pair.max(axis=0))
    return np.asarray(pair.min(axis=0))


class RuleTree:
    """Rules clustered by their conditions. The first nodes are the rules, in their order.

    Parameters
    ----------
    premises : sequence of sequences of conditions
        The conditions of each rule.
    linkage : {"complete", "average", "single"}
        How the distance between two clusters follows from those between their rules.
    forest : bool
        Whether to keep unlike clusters apart (mAHC), or to make one tree (AHC).
    mended : bool
        Whether to settle ties for the smaller clusters, and count coverage per rule of a node.
        Otherwise equal similarities chain the tree, and raw counts favour the larger child.

    Attributes
    ----------
    conditions : list
        Every condition of the rules, once.
    roots : list of int
        The nodes at which a search starts.
    depth : int
        The number of steps from a root to the farthest rule.
    """

    def __init__(
        self,
        premises: Sequence[Sequence[Condition]],
        linkage: str = "complete",
        *,
        forest: bool = False,
        mended: bool = True,
    ) -> None:
        linkage = find_name(linkage, get_args(Linkage), "linkage", "a rule tree")
        count = len(premises)
        if count > MAX_TREE_RULES:
            raise LimitError(f"a tree holds at most {MAX_TREE_RULES:,} rules; use the exact search")
        self._rule_count = count
        self._mended = mended

        uses = [condition for premise in premises for condition in premise]
        self.conditions = list(dict.fromkeys(uses))
        number_of = {condition: number for number, condition in enumerate(self.conditions)}
        items = np.array([number_of[condition] for condition in uses])
        owners = np.repeat(np.arange(count), [len(premise) for premise in premises])

        distances = 1 - _jaccard(owners, items, count)
        mean_distance = distances.sum(dtype=np.float64) / max(count * (count - 1), 1)
        if mended:
            # Rules on the same attributes are a little more alike, which parts many ties.
            names = [condition.attribute for condition in self.conditions]
            attributes = np.unique(names, return_inverse=True)[1]
            distances -= _ATTRIBUTES_IN_TIES * _jaccard(owners, attributes[items], count)

        self._children: list[tuple[int, ...]] = [()] * count
        self._sizes = [1] * count
        self.roots = self._cluster(distances, linkage, mean_distance if forest else np.inf)
        starts, self.depth = self._lay_out()
        self._spans = np.column_stack([starts, starts + self._sizes])
        # Sorted by condition and then by leaf, a condition's uses within a node are a run.
        self._uses = np.sort(items * count + starts[owners])

    def _cluster(self, distances: Array, linkage: str, max_distance: float) -> list[int]:
        """Add a node for each merge, and return the roots of those below `max_distance`."""
        node_in_slot = list(range(self._rule_count))
        roots = set(node_in_slot)
        size_weight = _SIZE_IN_TIES if self._mended else 0.0
        for one, other, distance in _merges(distances, linkage, size_weight):
            pair = (node_in_slot[one], node_in_slot[other])
            node = len(self._children)
            node_in_slot[one] = node
            self._children.append(pair)
            self._sizes.append(self._sizes[pair[0]] + self._sizes[pair[1]])
            if distance < max_distance and roots.issuperset(pair):
                roots.difference_update(pair)
                roots.add(node)
        return sorted(roots)

    def _lay_out(self) -> tuple[Array, int]:
        """Return each node's first leaf, and the depth. A node's leaves follow each other."""
        starts = [0] * len(self._sizes)
        leaves = 0
        greatest_depth = 0
        waiting = [(root, 0) for root in reversed(self.roots)]
        while waiting:
            node, depth = waiting.pop()
            greatest_depth = max(greatest_depth, depth)
            starts[node] = leaves
            if node < self._rule_count:
                leaves += 1
            waiting += [(child, depth + 1) for child in reversed(self._children[node])]
        return np.array(starts), greatest_depth

    def coverage(self, nodes: Sequence[int], met: Array, known: Array, weight: float) -> Array:
        """Return C1·f_d + C2·f_a of each node, where `weight` is C1.

        `met` and `known` say of each of the `conditions` whether the facts meet it, and whether
        they give its attribute.
        """
        shares = weight * met + (1 - weight) * known
        counted = np.flatnonzero(shares)
        limits = counted[:, None, None] * self._rule_count + self._spans[nodes]
        ends = np.searchsorted(self._uses, limits)
        use_counts = ends[..., 1] - ends[..., 0]
        return np.asarray(shares[counted] @ use_counts)

    def search(self, met: Array, known: Array, coverage: str | float = "hybrid") -> int:
        """Return the position of the rule at the end of the most promising path."""
        if isinstance(coverage, str):
            coverage = COVERAGES[find_name(coverage, COVERAGES, "coverage", "a rule tree")]
        if not 0 <= coverage <= 1:
            raise InputError(f"the weight of descriptor coverage is from 0 to 1, not {coverage}")
        choices: Sequence[int] = self.roots
        while choices:
            scores = self.coverage(list(choices), met, known, coverage)
            if self._mended:
                scores = scores / [self._sizes[choice] for choice in choices]
            node = choices[int(scores.argmax())]
            choices = self._children[node]
        return node
