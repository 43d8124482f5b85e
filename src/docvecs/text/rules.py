"""What a word is, for each tokenizer. Saved models name their rules, so rules may be added but never changed."""

import re
import string
import unicodedata
from functools import cache

import numpy as np
import regex

from docvecs.text.segments import SPACE

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{Nl}]]"
_UNSPACED_CHARACTER = rf"{_UNSPACED}\p{{M}}*"
_UNSPACED_WORD = rf"(?:{_UNSPACED_CHARACTER}){{1,2}}"
# Soft hyphens, joiners, emoji's variation selectors and so on. The zero-width space parts words, and stays.
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]"
_WORD_BYTES = string.ascii_letters + string.digits + "_"
_SEEN_THROUGH = "'.:^`"  # by the lower case of a Greek sigma, which depends on whether it ends a word


@cache
def _pattern(source: str) -> regex.Pattern[str]:
    """Compiled on first use, as most programs meet few scripts."""
    return regex.compile(source, regex.VERSION1)


def _blanking(kept: str) -> bytes:
    """A table for `bytes.translate` that turns the other ASCII characters into spaces."""
    return bytes(byte if byte > 127 or chr(byte) in kept else SPACE for byte in range(256))


class Rules:
    """`words` is the definition. The rest says where a text can be cut so that its parts give the same words."""

    plain = re.compile("[a-z0-9_]+")  # what is a word as it stands
    pairs_unspaced = False
    ascii_bytes, other_bytes = _blanking(_WORD_BYTES).lower(), _blanking(_WORD_BYTES + _SEEN_THROUGH)

    def words(self, text: str) -> list[str]:
        raise NotImplementedError

    def ends_unspaced(self, text: str) -> bool:
        """Whether its last word would pair with an unspaced character that came next."""
        return False

    def blanked(self, text: str) -> bytes:
        """UTF-8 with spaces where no word can be. Each character keeps its place."""
        return text.encode(errors="replace").translate(self.ascii_bytes if text.isascii() else self.other_bytes)

    def blank_more(self, data: np.ndarray) -> None:
        """Put spaces where only the neighbouring bytes show that no word can be."""


class Whitespace(Rules):
    plain = re.compile(r"[!-@\[-~]+")
    ascii_bytes = other_bytes = bytes.maketrans(b"\t\n\v\f\r", b"     ").lower()

    def words(self, text: str) -> list[str]:
        return _pattern(r"\S+").findall(text.lower())


class Sklearn(Rules):
    plain = re.compile("[a-z0-9_]{2,}")

    def words(self, text: str) -> list[str]:
        return _pattern(r"\w\w+").findall(text.lower())


class Unicode(Rules):
    pairs_unspaced = True

    def words(self, text: str) -> list[str]:
        if text.isascii():
            return self.plain.findall(text.lower())
        words = _pattern(rf"[\w--\p{{M}}--{_UNSPACED}][\w--{_UNSPACED}]*|{_UNSPACED_WORD}")
        return words.findall(_tripled(self.normalised(text)).lower())

    def normalised(self, text: str) -> str:
        return unicodedata.normalize("NFKC", _pattern(_INVISIBLE).sub("", text))

    def ends_unspaced(self, text: str) -> bool:
        return bool(_pattern(rf"(?r){_UNSPACED_CHARACTER}").match(self.normalised(text)))  # from the end


def _tripled(text: str) -> str:
    """A regex cannot match overlapping pairs, but tripling turns ABC into A A AB B BC C C."""
    return _pattern(_UNSPACED_CHARACTER).sub(r"\g<0> \g<0> \g<0>", text)


@cache
def unspaced_letters() -> np.ndarray:
    """Which code points under 65,536 are letters of scripts without spaces, and stay so when normalised."""
    everything = np.arange(0xD800, dtype="<u4").tobytes().decode("utf-32-le")
    table = np.zeros(1 << 16, bool)
    for match in _pattern(rf"[{_UNSPACED}--\u0e33\u0eb3]+").finditer(everything):  # those two start with a mark
        table[match.start() : match.end()] = True
    return table


_BREAK = "\u2027"  # the hyphenation point, which stands for a hyphen at the end of a line
_VARIANTS = (
    {"ı": "i", "ё": "е", "ş": "ș", "ţ": "ț", "œ": "oe", "ʼ": "'"}
    | dict(zip("άέήίόύώϊϋΐΰ", "αεηιουωιυιυ", strict=True))  # Greek in capitals has no accents
    | dict(zip("أإآٱىیۍېکةۀؤئ", "ااااييييكههءء", strict=True))
)
_OPTIONAL = (
    r"[[\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0730-\u074a\u08d3-\u08ff]&&\p{M}]|\u0640"
    r"|(?<=\p{Cyrillic})[\u0300\u0301]|(?<=\p{Greek})\p{M}+|(?<=i)\u0307"
)
_SPACED = rf"[\w--\p{{Hangul}}--{_UNSPACED}]"
_FIRST = rf"[{_SPACED}--\p{{M}}]"
# C++, C#, A+ and v2.3.1, but not a+b, page#top or the end of a sentence.
_NAME = r"[a-z]+\+\+(?![a-z_+])|[a-z](?:#(?![a-z_#])|\+(?![a-z0-9_+]))"
_ASCII_WORD = re.compile(rf"{_NAME}|\w+(?:(?<=\d)\.\d\w*)*", re.ASCII)
_ARABIC_WORD = re.compile("(?:[بكف]?ال(?=..)|لل(?=..)|و(?=...)){0,3}+(.{3,}?|.+)(?:ها|ان|ات|ون|ين|ه|ي){0,3}")
_PARTICLES = re.compile(
    "(?:이|가|은|는|을|를|의|에|와|과|도|만|로|들|랑|께|으로|에서|에게|한테|께서|부터|까지|보다|처럼|마다|조차|밖에"
    "|이나|라도|로서|로써|입니다|이다|이에요|예요){1,4}$"
)


class Standard(Unicode):
    """`Unicode`, and the ways in which people write one word count as one."""

    ascii_bytes = other_bytes = _blanking(_WORD_BYTES + "+#.").lower()

    def words(self, text: str) -> list[str]:
        if (text := _marked_breaks(text)).isascii():
            return _ASCII_WORD.findall(text.lower())
        text = self.normalised(text)
        if _BREAK in text:  # it may have parted one word, or two as in well-known
            broken = _pattern(rf"(?<!{_SPACED})({_SPACED}++){_BREAK}({_SPACED}+)")
            text = broken.sub(r"\1 \1\2 \2", text)
        words = _pattern(rf"{_NAME}|{_FIRST}{_SPACED}*(?:(?<=\d)\.\d{_SPACED}*)*|{_UNSPACED_WORD}|[\w&&\p{{Hangul}}]+")
        return [form for word in words.findall(_tripled(text)) for form in _forms(word)]

    def normalised(self, text: str) -> str:
        text = super().normalised(text.replace("™", " ").replace("℠", " ")).casefold()
        if text.isalpha() and not _pattern(_CHANGING).search(text):
            return text
        text = unicodedata.normalize("NFC", text)
        text = unicodedata.normalize("NFC", _pattern(_OPTIONAL).sub("", text))
        return _pattern(_CHANGING).sub(_usual_form, text)

    def blanked(self, text: str) -> bytes:
        return _marked_breaks(text).encode(errors="replace").translate(self.other_bytes)

    def blank_more(self, data: np.ndarray) -> None:
        stops = np.flatnonzero(data == ord("."))
        following = data[stops + 1]
        data[stops[(following < 128) & (following - ord("0") > 9)]] = SPACE


_CHANGING = rf"[{''.join(_VARIANTS)}\u0640[\d--0-9]]"


def _usual_form(match: regex.Match[str]) -> str:
    return _VARIANTS.get(match[0]) or str(unicodedata.decimal(match[0], match[0]))


def _marked_breaks(text: str) -> str:
    """With invisible characters in place of each line's end that follows a hyphen. The length stays."""
    if "\n" in text:
        for hyphen, mark in ("-", _BREAK), ("\u2010", _BREAK), ("\u00ad", "\u00ad"):
            if hyphen in text:
                line_end = rf"{hyphen}(?<=[^\W\d_].)[ \t]*\r?\n[ \t]*(?=[^\W\d_])"
                text = re.sub(line_end, lambda match, mark=mark: mark.ljust(len(match[0]), "\u00ad"), text)  # type: ignore[misc]
    return text


def _forms(word: str) -> list[str]:
    if "가" <= word[0] <= "힣":
        # Endings and compounds are too many to list, but words that share a stem share its first syllable and pairs.
        particles = _PARTICLES.search(word, max(2, len(word) - 12))
        stem = word[: particles.start()] if particles else word
        return list(dict.fromkeys([stem, stem[0], *(stem[at : at + 2] for at in range(len(stem) - 1))]))
    if "ء" <= word[0] <= "ي" and (match := _ARABIC_WORD.fullmatch(word)):
        return [match[1]]
    return [word]


RULES: dict[str, Rules] = {
    "standard": Standard(),
    "unicode": Unicode(),
    "sklearn": Sklearn(),
    "whitespace": Whitespace(),
}
