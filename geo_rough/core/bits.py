"""Rows of flags, packed into 64-bit words."""

import functools
import math

import numpy as np

from .arrays import Array

_FEW_WORDS = 4
"""Up to this many words in a row, a loop over them beats NumPy's reduction along the row."""
_LOW_OF_PAIRS = np.uint64(0x5555555555555555)
_LOW_OF_FOURS = np.uint64(0x3333333333333333)
_LOW_OF_BYTES = np.uint64(0x0F0F0F0F0F0F0F0F)
_ONE_IN_EACH_BYTE = np.uint64(0x0101010101010101)


def pack_bits(flags: Array) -> Array:
    """Return each row of flags as 64-bit words, with the first flag lowest."""
    width = flags.shape[1]
    padded = np.zeros((len(flags), 64 * math.ceil(width / 64)), bool)
    padded[:, :width] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def bit_counts(words: Array) -> Array:
    """Return the number of set bits in each word."""
    if hasattr(np, "bitwise_count"):
        return np.asarray(np.bitwise_count(words))
    # Before NumPy 2: sums of pairs, then of fours, then of bytes, which add up in the top byte.
    words = words - ((words >> np.uint64(1)) & _LOW_OF_PAIRS)
    words = (words & _LOW_OF_FOURS) + ((words >> np.uint64(2)) & _LOW_OF_FOURS)
    words = (words + (words >> np.uint64(4))) & _LOW_OF_BYTES
    return np.asarray((words * _ONE_IN_EACH_BYTE) >> np.uint64(56), np.uint8)


def any_bit(words: Array) -> Array:
    """Return whether each row of words has a set bit."""
    if words.shape[1] > _FEW_WORDS:
        return np.asarray(words.any(axis=1))
    return np.asarray(functools.reduce(np.bitwise_or, words.T) != 0)


def first_bits(words: Array) -> Array:
    """Return the position of the first set bit in each row of words, or a negative number."""
    if words.shape[1] > _FEW_WORDS:
        place = (words != 0).argmax(axis=1)
        first_words = np.take_along_axis(words, place[:, None], axis=1)[:, 0]
        return np.asarray(64 * place + _lowest_bit(first_words) - 1)
    first = np.full(len(words), -1)
    for place in reversed(range(words.shape[1])):
        lowest = _lowest_bit(words[:, place])
        # Multiplying by the flag selects without a branch, which np.where would mispredict.
        first += (lowest > 0) * (lowest + (64 * place - 1) - first)
    return first


def _lowest_bit(words: Array) -> Array:
    """Return the position of each word's lowest set bit, counted from 1, or 0 for none."""
    # That bit alone is a power of two, whose exponent is its position.
    _, exponents = np.frexp((words & -words).astype(np.float32))
    return np.asarray(exponents)
