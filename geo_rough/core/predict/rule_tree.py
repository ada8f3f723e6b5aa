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


def _jaccard(owners: Array, items: Array, rules: int) -> Array:
    """For every two rules, the share of their items that both have."""
    sizes, shared = np.bincount(owners, minlength=rules), np.zeros((rules, rules), np.float32)
    for first in range(0, int(items.max()) + 1, 1024):
        block, inside = np.zeros((rules, 1024), np.float32), (items - first) // 1024 == 0
        block[owners[inside], items[inside] - first] = 1
        block = block[:, : int(items.max()) + 1 - first]
        shared += block @ block.T
    shared /= np.add.outer(sizes, sizes, dtype=np.float32) - shared
    return shared


def _merges(distances: Array, linkage: str, size_weight: float) -> Iterator[tuple[int, int, float]]:
    """By the nearest-neighbour chain. Each gives two slots; the merged cluster keeps the first."""
    sizes, chain = np.ones(len(distances)), [0]
    np.fill_diagonal(distances, np.inf)
    gone = np.zeros(len(distances))
    for _ in range(len(distances) - 1):
        while True:
            costs = distances[chain[-1]] + (gone + size_weight * sizes)
            nearest = int(costs.argmin())
            if len(chain) > 1 and (costs[chain[-2]] <= costs[nearest] or nearest in chain):
                break
            chain.append(nearest)
        one, other = sorted((chain.pop(), chain.pop()))
        yield one, other, float(distances[one, other])
        pair = distances[[one, other]]
        if linkage == "average":
            merged = np.average(pair, axis=0, weights=sizes[[one, other]])
        else:
            merged = pair.max(axis=0) if linkage == "complete" else pair.min(axis=0)
        merged[one] = np.inf
        distances[one] = distances[:, one] = merged
        sizes[one], gone[other] = sizes[one] + sizes[other], np.inf
        chain = chain or [one]


class RuleTree:
    """One tree (AHC), or a `forest` (mAHC).

    `mended` settles ties for the smaller clusters, and counts coverage per rule of a node.
    Otherwise equal similarities chain the tree, and raw counts favour the larger child.
    """

    def __init__(
        self,
        premises: Sequence[Sequence[Condition]],
        linkage: str = "complete",
        *,
        forest: bool = False,
        mended: bool = True,
    ) -> None:
        count, self._mended = len(premises), mended
        linkage = find_name(linkage, get_args(Linkage), "linkage", "a rule tree")
        if count > MAX_TREE_RULES:
            raise LimitError(f"a tree holds at most {MAX_TREE_RULES:,} rules; use the exact search")
        numbers: dict[Condition, int] = {}
        items = np.array([numbers.setdefault(c, len(numbers)) for each in premises for c in each])
        owners = np.repeat(np.arange(count), [len(each) for each in premises])
        self.conditions = list(numbers)
        names = np.unique([each.attribute for each in self.conditions], return_inverse=True)[1]
        distances = 1 - _jaccard(owners, items, count)
        usual = distances.sum(dtype=np.float64) / max(count * (count - 1), 1)
        if mended:
            # Rules on the same attributes are a little more alike, which parts many ties.
            distances -= 1e-3 * _jaccard(owners, names[items], count)
        self._children: list[tuple[int, ...]] = [()] * count
        self._sizes, nodes, roots = [1] * count, list(range(count)), set(range(count))
        for one, other, distance in _merges(distances, linkage, _SIZE_IN_TIES * mended):
            pair = nodes[one], nodes[other]
            nodes[one] = len(self._children)
            self._children.append(pair)
            self._sizes.append(self._sizes[pair[0]] + self._sizes[pair[1]])
            if not forest or (distance < usual and roots.issuperset(pair)):
                roots.difference_update(pair)
                roots.add(nodes[one])
        self.roots = sorted(roots)
        self._lay_out(count)
        self._marks = np.sort(items * count + self._starts[owners])
        self._count = count

    def _lay_out(self, count: int) -> None:
        """Leaves in an order in which each node's rules are a run."""
        starts, depths, place = [0] * len(self._sizes), [0] * len(self._sizes), 0
        waiting = [(root, 0) for root in reversed(self.roots)]
        while waiting:
            node, depths[node] = (last := waiting.pop())[0], last[1]
            starts[node], place = place, place + (node < count)
            waiting += [(child, last[1] + 1) for child in reversed(self._children[node])]
        self._starts = np.array(starts)
        self._spans = np.column_stack([starts, self._starts + self._sizes])
        self.depth = max(depths)

    def coverage(self, nodes: Sequence[int], met: Array, known: Array, weight: float) -> Array:
        """C1·f_d + C2·f_a of each node. `met` and `known` flag each of the `conditions`."""
        shares = weight * met + (1 - weight) * known
        counted = np.flatnonzero(shares)
        ends = np.searchsorted(
            self._marks, counted[:, None, None] * self._count + self._spans[nodes]
        )
        return np.asarray(shares[counted] @ (ends[..., 1] - ends[..., 0]))

    def search(self, met: Array, known: Array, coverage: str | float = "hybrid") -> int:
        """The position of the rule at the end of the most promising path."""
        if isinstance(coverage, str):
            coverage = COVERAGES[find_name(coverage, COVERAGES, "coverage", "a rule tree")]
        if not 0 <= coverage <= 1:
            raise InputError(f"the weight of descriptor coverage is from 0 to 1, not {coverage}")
        choices: Sequence[int] = self.roots
        while choices:
            scores = self.coverage(list(choices), met, known, coverage)
            if self._mended:
                scores = scores / [self._sizes[each] for each in choices]
            node = choices[int(scores.argmax())]
            choices = self._children[node]
        return node
