"""Rows of flags, packed into 64-bit words."""

import functools

import numpy as np

from .arrays import Array

_FEW_WORDS = 4


def pack_bits(flags: Array) -> Array:
    """Each row of flags as 64-bit words, the first flag lowest."""
    padded = np.zeros((len(flags), -(-flags.shape[1] // 64) * 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


def bit_counts(words: Array) -> Array:
    if hasattr(np, "bitwise_count"):
        return np.asarray(np.bitwise_count(words))
    # Before NumPy 2: sums of pairs, then of fours, then of bytes.
    pairs, fours, eights, ones = (np.uint64(0x0101010101010101 * n) for n in (0x55, 0x33, 0x0F, 1))
    words = words - (words >> np.uint64(1) & pairs)
    words = (words & fours) + (words >> np.uint64(2) & fours)
    return np.asarray((words + (words >> np.uint64(4)) & eights) * ones >> np.uint64(56), np.uint8)


def any_bit(words: Array) -> Array:
    if words.shape[1] > _FEW_WORDS:
        return np.asarray(words.any(axis=1))
    return np.asarray(functools.reduce(np.bitwise_or, words.T) != 0)


def first_bits(words: Array) -> Array:
    """For each row of words, the position of its first set bit, or a negative number."""
    if words.shape[1] > _FEW_WORDS:
        word = (words != 0).argmax(axis=1)
        lowest = _lowest(np.take_along_axis(words, word[:, None], axis=1)[:, 0])
        return np.asarray(64 * word + lowest - 1)
    first = np.full(len(words), -1)
    for place in reversed(range(words.shape[1])):
        lowest = _lowest(words[:, place])
        first += (lowest > 0) * (lowest + (64 * place - 1) - first)
    return first


def _lowest(bits: Array) -> Array:
    """From 1, and 0 for none. The lowest bit is a power of two, whose exponent is its position."""
    return np.asarray(np.frexp((bits & -bits).astype(np.float32))[1])
