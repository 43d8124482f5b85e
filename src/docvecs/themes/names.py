"""Naming themes by the words and phrases that set them apart."""

import re
from collections import Counter
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from docvecs.text.tokenizer import Tokenizer
from docvecs.themes.centres import members
from docvecs.themes.function_words import function_words

CHARACTERS = 1_500  # of each text
IN_A_NAME, IN_ALL, CANDIDATES = 3, 8, 60  # phrases
LONGEST_PHRASE = 18  # characters in its words, from which a phrase grows no more
_SENTENCE_BREAK = re.compile(r"\.[^a-zA-Z\d]|[!?…。！？؟۔।].")  # and not the dot in example.com or 2.5


class Namer:
    def __init__(self, texts: list[str]) -> None:
        self.texts, tokenizer = [text[:CHARACTERS] for text in texts], Tokenizer()
        self.words, self.tokens = tokenizer.split(self.texts)
        self._places = cache(lambda row: tokenizer.places(self.texts[row]))
        bags = self.tokens.counted()
        self._has = csr_array((np.ones(len(bags.ids)), bags.ids, bags.offsets), (len(texts), len(self.words)))
        self._in_all = self._has.sum(0)
        self._by_word = np.argsort(self.tokens.ids, kind="stable")
        self._starts = np.searchsorted(self.tokens.ids[self._by_word], np.arange(len(self.words) + 1))
        # A number or a single character says little, unless it is part of a phrase.
        self._is_slight = np.array([len(word) < 2 or not any(map(str.isalpha, word)) for word in self.words], bool)
        self._listed = np.array([list(map(each.__contains__, self.words)) for each in function_words()], bool)

    def phrases(self, labels: np.ndarray) -> list[list[str]]:
        """For each theme, the most telling first. No two themes have more than one in common among the first few."""
        counts, sizes = members(labels) @ self._has, np.bincount(labels)
        found: list[list[str]] = []
        names: list[list[list[str]]] = []
        for theme, size in enumerate(sizes):
            inside = counts[[theme]].toarray()[0]
            # The function words are those of the theme's own language, since a corpus may have several.
            covered = self._listed @ (inside * ~self._is_slight)
            language = covered.argmax() if covered.max() > 2 * covered[0] else 0  # any list matches a little English
            is_empty = self._listed[language] | self._is_slight
            share, elsewhere = inside / size, (self._in_all - inside + 1) / (len(labels) - size + 2)
            scores = share * np.log1p(share / elsewhere) * (share > elsewhere * (size < len(labels)))
            scores *= np.where(is_empty, 1e-6, np.where(inside > 1, 1, 1e-3))  # last resorts
            ranked = np.argsort(-scores, kind="stable")[:CANDIDATES]
            chosen: list[list[str]] = []
            found.append([])
            for word in ranked[scores[ranked] > scores.max(initial=0) / 100]:
                if len(chosen) == IN_ALL or _overlap([self.words[word]], chosen):
                    continue
                starts, length = self._grown(word, labels == theme, is_empty)
                words = [self.words[each] for each in self.tokens.ids[starts[0] : starts[0] + length]]
                rivals = names if len(chosen) < IN_A_NAME else []
                if not _overlap(words, chosen) and not any(_alike([*chosen, words], name) for name in rivals):
                    chosen.append(words)
                    found[-1].append(self._as_written(starts, length))
            names.append(chosen[:IN_A_NAME])
        return found

    def _grown(self, word: int, is_member: np.ndarray, is_empty: np.ndarray) -> tuple[np.ndarray, int]:
        """The starts and the length of the phrase, within a sentence, that most of a word's uses in a theme are in."""
        ids, owners = self.tokens.ids, self.tokens.owners
        starts = self._by_word[self._starts[word] : self._starts[word + 1]]
        starts = starts[is_member[owners[starts]]]
        best, length, most = (starts, 1), 1, max(len(starts) / 2, 2)
        for step in (1, -1):
            starts, length = best
            while sum(len(self.words[each]) for each in ids[starts[0] : starts[0] + length]) < LONGEST_PHRASE:
                beside = starts + (length if step > 0 else -1)
                ids_beside = np.where(
                    owners.take(beside, mode="wrap") == owners[starts], ids.take(beside, mode="wrap"), -1
                )
                ((commonest, count),) = Counter(ids_beside.tolist()).most_common(1)
                if commonest < 0 or count <= most:
                    break
                starts, length = starts[ids_beside == commonest] - (step < 0), length + 1
                if not is_empty[commonest]:
                    if _SENTENCE_BREAK.search(self._as_written(starts, length)):
                        break
                    best = starts, length
        return best

    def _as_written(self, starts: np.ndarray, length: int) -> str:
        """Words are folded and stemmed for counting. Of a few uses, the one with the fewest capitals is shown."""
        forms = []
        for start in starts[:: len(starts) // 5 + 1]:
            row = self.tokens.owners[start]
            places = self._places(row)[start - self.tokens.offsets[row] :][:length]
            forms.append(" ".join(self.texts[row][places[0][1] : max(stop for *_, stop in places)].split()))
            if forms[-1] == forms[-1].lower():
                break
        return min(forms, key=lambda form: (sum(map(str.isupper, form)), len(form)))


def name_of(phrases: list[str]) -> str:
    return ", ".join(phrases[:IN_A_NAME])


def _overlap(words: list[str], phrases: list[list[str]]) -> bool:
    return any(_same_stem(word, other) for word in words for phrase in phrases for other in phrase)


def _same_stem(first: str, second: str) -> bool:
    """Roughly, and in any language that inflects its endings: gun and guns, or arrive and arrival."""
    if first[0] != second[0] or len(first) < 2:
        return False
    shared = sum(first[:length] == second[:length] for length in range(1, min(len(first), len(second)) + 1))
    return first == second or shared >= max(3, len(first) - 3, len(second) - 3, 0.55 * max(len(first), len(second)))


def _alike(name: list[list[str]], other: list[list[str]]) -> bool:
    return sum(_overlap(phrase, other) for phrase in name) > 1
