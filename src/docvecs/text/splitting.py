"""Applying a tokenizer's rules quickly: NumPy cuts texts into segments, and only each distinct one meets the rules."""

from collections.abc import Callable
from itertools import accumulate, chain

import numpy as np

from docvecs.strings import repaired
from docvecs.text.key_index import distinct
from docvecs.text.rows import Rows, offsets_of
from docvecs.text.rules import Rules, unspaced_letters
from docvecs.text.segment_words import applied, segment_words
from docvecs.text.segments import Segments, cut, joined

FEW_CHARACTERS = 400  # for which the rules alone are over before NumPy would have started


def segments_of(texts: list[str], rules: Rules) -> Segments:
    """Cut where no word can be, before each letter of a script without spaces, and between it and ASCII."""
    data, bounds = joined(list(map(rules.blanked, texts)))
    rules.blank_more(data)
    if not rules.pairs_unspaced or data.max() < 0xE0:
        return cut(data, bounds)
    leads = np.flatnonzero(data & 0xF0 == 0xE0)  # of the characters of three bytes
    first, second, third = (data[at:].take(leads).astype(np.uint16) for at in range(3))
    letters = leads[unspaced_letters().take(first << 12 | (second & 63) << 6 | third & 63)]
    return cut(data, bounds, np.append(letters, letters[data[3:].take(letters) < 128] + 3))


def numbered_words(
    texts: list[str],
    rules: Rules,
    number: Callable[[list[str]], np.ndarray],
    number_keys: Callable[[np.ndarray], np.ndarray] | None = None,
) -> Rows:
    """What `number` gives for each text's words. `number_keys` is a short cut for segments that are words, else -1."""
    if sum(map(len, texts)) < FEW_CHARACTERS:
        lists = [rules.words(repaired(text)) for text in texts]
        return Rows(number(list(chain.from_iterable(lists))), np.array([0, *accumulate(map(len, lists))]))
    segments = segments_of(texts, rules)
    keys = segments.keys()
    numbers = number_keys(keys) if number_keys else np.full(len(keys), -1, np.int32)
    rest = np.flatnonzero(numbers < 0)
    examples, kinds = distinct(keys[rest])
    words, firsts, lengths = segment_words(segments.text(rest[examples]), rules)

    counts = np.ones(len(keys), np.int64)
    counts[rest] = rest_counts = lengths.take(kinds)
    ids, offsets = numbers.repeat(counts), offsets_of(counts)
    ids[ids < 0] = Rows(number(words), firsts).ranges(firsts.take(kinds), rest_counts).ids
    rows = Rows(ids, offsets[segments.offsets])
    if not len(parted := _parted(segments, rest, examples, kinds, rules)):
        return rows

    # Where a cut parted two unspaced characters, the words on either side of it become one.
    left, right = (firsts + lengths - 1).take(kinds[parted]), firsts.take(kinds[parted + 1])
    examples, pairs = distinct(left << 32 | right)
    spellings, after_cut = np.array(words, object), offsets.take(rest[parted + 1])
    ids[after_cut - 1] = number((spellings[left[examples]] + spellings[right[examples]]).tolist()).take(pairs)
    kept = np.ones(len(ids), bool)
    kept[after_cut] = False
    return rows.keep(kept)


def _parted(segments: Segments, rest: np.ndarray, examples: np.ndarray, kinds: np.ndarray, rules: Rules) -> np.ndarray:
    """The places in `rest` of the segments that end with an unspaced character, and touch one that starts with one."""
    next_starts = segments.starts.take(rest[1:])
    touching = np.flatnonzero((segments.stops.take(rest[:-1]) == next_starts) & (segments.data.take(next_starts) > 127))
    if not len(touching):
        return touching
    ends_unspaced, asked = np.zeros(len(examples), bool), np.flatnonzero(np.bincount(kinds[touching]))
    ends_unspaced[asked] = applied(rules.ends_unspaced, segments.text(rest[examples[asked]]).split(" ")[:-1])
    return touching[ends_unspaced.take(kinds[touching])]


def placed_words(text: str, rules: Rules) -> list[tuple[str, int, int]]:
    """A word that is not spelled as in the text, but for case, has the place of its whole segment."""
    segments = segments_of([text], rules)
    characters = np.cumsum(segments.data & 0xC0 != 0x80) - 2  # at each byte; the data starts with a space
    strings = segments.text(np.arange(len(segments.starts))).split(" ")[:-1]
    places: list[tuple[str, int, int]] = []
    last_stop, last_string = -1, ""
    for start, string, words in zip(
        characters[segments.starts].tolist(), strings, applied(rules.words, strings), strict=True
    ):
        new = [(word, start + at, start + stop) for word, at, stop in _found_in(string, words)]
        if start == last_stop and not string[0].isascii() and rules.ends_unspaced(last_string):
            (left, left_start, _), (right, _, right_stop) = places.pop(), new[0]
            new[0] = left + right, left_start, right_stop
        places += new
        last_stop, last_string = start + len(string), string
    return places


def _found_in(segment: str, words: list[str]) -> list[tuple[str, int, int]]:
    lowered = segment.lower() if len(segment.lower()) == len(segment) else ""
    places, stop = [], 0
    for word in words:
        if (at := lowered.find(word, stop)) >= 0 or (at := lowered.rfind(word, 0, stop + len(word))) >= 0:
            places.append((word, at, stop := at + len(word)))
        else:
            places.append((word, 0, len(segment)))
    return places
