"""Which file of one scene holds the same band as a file of another, by what they are called."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...names import normalize_name

_BAND_NUMBER = re.compile(r"(?i)(?<![a-z0-9])b(?:and)?[ _-]?0*(\d+a?)(?![a-z0-9])")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-_.]?\d\d[-_.]?\d\d|[-_.]?\d{3}|[-_.]?\d\d)?(?!\d)")


@dataclass(frozen=True)
class BandFile:
    """What is known of a raster file from its names."""

    stem: str
    band_name: str = ""
    """What the file calls its only band."""

    @property
    def words(self) -> Counter[str]:
        """The words of the file's name, case-folded."""
        return Counter(re.findall(r"[^\W_]+", self.stem.casefold()))

    @property
    def band_number(self) -> str:
        """The number in a name such as B04 or band_8A, or an empty string."""
        numbers = _BAND_NUMBER.findall(self.stem)
        return numbers[-1].casefold() if numbers else ""

    @property
    def date(self) -> str:
        """The digits of the dates in the file's name."""
        return " ".join(re.sub(r"\D", "", date) for date in _DATE.findall(self.stem))


def shared_name(stems: Sequence[str]) -> str:
    """Return the words that all these names have.

    >>> shared_name(["T32_B04_10m", "T33_B04_10m"]), shared_name(["dem-1"])
    ('B04_10m', 'dem-1')
    """
    if len(stems) == 1:
        return stems[0]
    words = [re.findall(r"[^\W_]+", stem) for stem in stems]
    shared = [word for word in words[0] if all(word in of_stem for of_stem in words)]
    return "_".join(shared) or "scene"


def paired(ours: Sequence[BandFile], theirs: Sequence[BandFile]) -> dict[int, int]:
    """Return the position among `theirs` of each of `ours` that has a sure partner.

    Files pair by their bands' names, by a band number such as B4 in theirs, or by the words that
    they share. Two series that differ only in their dates pair in the order of time.

    >>> paired([BandFile("L_2020_B1"), BandFile("L_2020_B2")], [BandFile("L_2021_B02")])
    {1: 0}
    """
    pairs = _by_key(ours, theirs, lambda file: normalize_name(file.band_name))
    if len(ours) == len(theirs) and _is_series(ours) and _is_series(theirs) and not pairs:
        return dict(zip(_in_time(ours), _in_time(theirs), strict=True))
    by_number = _by_key(ours, theirs, lambda file: file.band_number)
    for weaker_pairs in (by_number, _by_words(ours, theirs)):
        for our, their in weaker_pairs.items():
            if our not in pairs and their not in pairs.values():
                pairs[our] = their
    return pairs


def _by_key(
    ours: Sequence[BandFile], theirs: Sequence[BandFile], key: Callable[[BandFile], str]
) -> dict[int, int]:
    """Pair the files whose key occurs once on either side."""
    our_keys = list(map(key, ours))
    their_keys = list(map(key, theirs))
    return {
        our: their_keys.index(our_key)
        for our, our_key in enumerate(our_keys)
        if our_key and our_keys.count(our_key) == their_keys.count(our_key) == 1
    }


def _is_series(files: Sequence[BandFile]) -> bool:
    """Return whether the files are of one band, each on another date."""
    kinds = {(re.sub(r"\d", "", file.stem), file.band_number) for file in files}
    dates = {file.date for file in files if file.date}
    return len(kinds) == 1 and len(dates) == len(files) > 1


def _in_time(files: Sequence[BandFile]) -> list[int]:
    return sorted(range(len(files)), key=lambda place: files[place].date)


def _by_words(ours: Sequence[BandFile], theirs: Sequence[BandFile]) -> dict[int, int]:
    """Pair the files that share more words with each other than with any other."""
    our_words = [file.words for file in ours]
    their_words = [file.words for file in theirs]
    shared = [[(one & other).total() for other in their_words] for one in our_words]
    pairs = {}
    for our, counts in enumerate(shared):
        most = max(counts, default=0)
        if not most or counts.count(most) > 1:
            continue
        their = counts.index(most)
        rivals = [row for row in shared if row[their] >= most]
        if len(rivals) > 1 or ours[our].band_number != theirs[their].band_number:
            continue
        ours_is_apart = _has_own_word(our_words, our, their_words[their])
        theirs_is_apart = _has_own_word(their_words, their, our_words[our])
        if not (ours_is_apart or theirs_is_apart):
            pairs[our] = their
    return pairs


def _has_own_word(words: Sequence[Counter[str]], place: int, partner: Counter[str]) -> bool:
    """Return whether a word such as "red" sets a file apart from its scene and from its partner."""
    for word in words[place] - partner:
        files_with_word = [of_file for of_file in words if word in of_file]
        is_date_or_number = re.search(r"\d{4}|^\d+$", word)
        if len(files_with_word) == 1 and not is_date_or_number:
            return True
    return False
