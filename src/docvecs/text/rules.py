"""What a word is, for each tokenizer. Saved models name their rules, so rules may be added but never changed."""

import re
import string
import unicodedata
from functools import cache, partial
from itertools import groupby
from typing import Literal

import numpy as np
import regex

from docvecs.text.segments import SPACE

_compiled = partial(regex.compile, flags=regex.VERSION1)

# The ranges only spare most other scripts the slow tests that follow them.
_UNSPACED = (
    r"[[\u0e00-\uabff\uf900-\U0010ffff]&&[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
    r"&&[\p{L}\p{Nl}]]"
)
_UNSPACED_CHARACTER = _compiled(rf"{_UNSPACED}\p{{M}}*")
_LAST_UNSPACED = _compiled(rf"(?r){_UNSPACED_CHARACTER.pattern}")  # matches from the end
_UNSPACED_WORD = rf"(?:{_UNSPACED_CHARACTER.pattern}){{1,2}}"
# Soft hyphens, joiners, emoji's variation selectors and so on. The zero-width space parts words, and stays.
_INVISIBLE = _compiled(r"[\p{Default_Ignorable_Code_Point}--\u200b]")
_MANY_MARKS = _compiled(r"[\p{M}\uff9e\uff9f]{32,}")
_WORD_BYTES = string.ascii_letters + string.digits + "_"
_SEEN_THROUGH = "'.:^`"  # by the lower case of a Greek sigma, which depends on whether it ends a word


def _blanking(kept: str) -> bytes:
    """A table for `bytes.translate` that turns the other ASCII characters into spaces."""
    return bytes(byte if byte > 127 or chr(byte) in kept else SPACE for byte in range(256))


class Rules:
    """`words` is the definition. The rest tells `splitting` which short cuts give the same words."""

    word: regex.Pattern[str]
    plain = re.compile("[a-z0-9_]+")  # what is a word as it stands
    contextual = _compiled(r"[\p{M}[\p{Hangul}--가-힣]]")  # characters whose fate may depend on their neighbours
    pairs_unspaced = False
    ascii_bytes, other_bytes = _blanking(_WORD_BYTES).lower(), _blanking(_WORD_BYTES + _SEEN_THROUGH)

    def words(self, text: str) -> list[str]:
        return self.word.findall(text.lower(), concurrent=False)

    def normalised(self, text: str) -> str:
        return text

    def ends_unspaced(self, text: str) -> bool:
        """Whether its last word would pair with an unspaced character that came next."""
        return False

    def blanked(self, text: str) -> bytes:
        """UTF-8 with spaces where no word can be. Each character keeps its place."""
        return text.encode(errors="replace").translate(self.ascii_bytes if text.isascii() else self.other_bytes)

    def blank_more(self, data: np.ndarray) -> None:
        """Put spaces where only the neighbouring bytes show that no word can be."""


class Whitespace(Rules):
    word, plain = _compiled(r"\S+"), re.compile(r"[!-@\[-~]+")
    ascii_bytes = other_bytes = bytes.maketrans(b"\t\n\v\f\r", b"     ").lower()


class Sklearn(Rules):
    word, plain = _compiled(r"\w\w+"), re.compile("[a-z0-9_]{2,}")


class Unicode(Rules):
    word = _compiled(rf"[\w--\p{{M}}--{_UNSPACED}][\w--{_UNSPACED}]*|{_UNSPACED_WORD}")
    contextual = _compiled(rf"{_UNSPACED}|{Rules.contextual.pattern}")
    pairs_unspaced = True

    def words(self, text: str) -> list[str]:
        return self.plain.findall(text.lower()) if text.isascii() else super().words(_tripled(self.normalised(text)))

    def normalised(self, text: str) -> str:
        return _normal("NFKC", _INVISIBLE.sub("", text, concurrent=False))

    def ends_unspaced(self, text: str) -> bool:
        return bool(_LAST_UNSPACED.match(self.normalised(text), concurrent=False))


def _normal(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Python sorts marks in quadratic time, so long runs of them are sorted first."""
    return unicodedata.normalize(form, _MANY_MARKS.sub(_sorted_marks, text, concurrent=False))


def _sorted_marks(match: regex.Match[str]) -> str:
    marks = "".join(unicodedata.normalize("NFKD", mark) for mark in match[0])
    runs = groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))


def _tripled(text: str) -> str:
    """A regex cannot match overlapping pairs, but tripling turns ABC into A A AB B BC C C."""
    return _UNSPACED_CHARACTER.sub(lambda match: " ".join([match[0]] * 3), text, concurrent=False)


@cache
def unspaced_letters() -> np.ndarray:
    """Which code points under 65,536 are letters of scripts without spaces, and stay so when normalised."""
    everything = np.arange(0xD800, dtype="<u4").tobytes().decode("utf-32-le")
    table = np.zeros(1 << 16, bool)
    for match in _compiled(rf"[{_UNSPACED}--\u0e33\u0eb3]+").finditer(everything):  # those two start with a mark
        table[match.start() : match.end()] = True
    return table


_VARIANTS = (
    {"ı": "i", "ё": "е", "ş": "ș", "ţ": "ț", "œ": "oe", "ʼ": "'"}
    | dict(zip("άέήίόύώϊϋΐΰ", "αεηιουωιυιυ", strict=True))  # Greek in capitals has no accents
    | dict(zip("أإآٱىیۍېکةۀؤئ", "ااااييييكههءء", strict=True))
)
_VARIANT = _compiled(rf"[{''.join(_VARIANTS)}[\d--0-9]]")
# Hebrew, Arabic and Syriac vowels, the Arabic stretching line, Cyrillic stress, Greek accents and the dot of İ.
_OPTIONAL = _compiled(
    r"[\u0640\p{M}](?<=[\u0591-\u05c7\u0610-\u06ed\u0730-\u074a\u08d3-\u08ff]"
    r"|\p{Cyrillic}[\u0300\u0301]|\p{Greek}\p{M}{1,3}|i\u0307)"
)
_SPACED = rf"[\w--\p{{Hangul}}--{_UNSPACED}]"
_NAME = r"[a-z]++\+\+(?![a-z_+])|[a-z](?:#(?![a-z_#])|\+(?![a-z0-9_+]))"  # C++, C# and A+, but not a+b or page#top
_VERSION = r"(?:(?<=\d)\.\d{}*)*"  # how v2.3.1 and 3.50 go on
_ASCII_WORD = re.compile(rf"{_NAME}|\w+" + _VERSION.format(r"\w"))

_BREAK, _SOFT_HYPHEN = "\u2027", "\u00ad"  # the first, a hyphenation point, stands for a hyphen that ends a line
_LINE_ENDS = [
    (hyphen, mark, re.compile(rf"{hyphen}(?=[ \t\r\n])(?<=[^\W\d_].)[ \t]*\r?\n[ \t]*(?=[^\W\d_])"))
    for hyphen, mark in [("-", _BREAK), ("\u2010", _BREAK), (_SOFT_HYPHEN, _SOFT_HYPHEN)]
]
_BROKEN = _compiled(rf"(?<!{_SPACED})({_SPACED}++){_BREAK}({_SPACED}+)")

# The article, with what is written on to it, and the commonest endings: Larkey's light stemmer, applied to the end.
_ARABIC_STEM = re.compile("(?:[بكف]?ال(?=..)|لل(?=..)|و(?=...)){0,3}+(.{3,}?|.+)(?:ها|ان|ات|ون|ين|ه|ي){0,3}")
_ONE_WORD = re.compile("[ء-غف-ي]+|[가-힣]+")  # as most segments in these scripts are, which spares them the rest
_KOREAN_PARTICLES = re.compile(
    "(?:[이가은는을를의에와과도만로들랑께]|으로|에서|에게|한테|께서|부터|까지|보다|처럼|마다|조차|밖에"
    "|이나|라도|로서|로써|입니다|이다|이에요|예요){1,4}$"
)


class Standard(Unicode):
    """`Unicode`, and the ways in which people write one word count as one."""

    word = _compiled(
        rf"{_NAME}|[{_SPACED}--\p{{M}}]{_SPACED}*{_VERSION.format(_SPACED)}|{_UNSPACED_WORD}|[\w&&\p{{Hangul}}]+"
    )
    contextual = _compiled(rf"{Unicode.contextual.pattern}|[가-힣ء-ي+#.]")
    ascii_bytes = other_bytes = _blanking(_WORD_BYTES + "+#.").lower()

    def words(self, text: str) -> list[str]:
        if (text := _marked_breaks(text)).isascii():
            return _ASCII_WORD.findall(text.lower())
        if _ONE_WORD.fullmatch(text):
            return _forms(_VARIANT.sub(_usual_form, text, concurrent=False))
        text = self.normalised(text)
        if _BREAK in text:  # it may have parted one word, or two as in well-known
            text = _BROKEN.sub(r"\1 \1\2 \2", text)
        return [form for word in self.word.findall(_tripled(text), concurrent=False) for form in _forms(word)]

    def normalised(self, text: str) -> str:
        text = _normal("NFC", super().normalised(text.replace("™", " ").replace("℠", " ")).casefold())
        text = _normal("NFC", _OPTIONAL.sub("", text, concurrent=False))
        return _VARIANT.sub(_usual_form, text, concurrent=False)

    def blanked(self, text: str) -> bytes:
        return _marked_breaks(text).encode(errors="replace").translate(self.other_bytes)

    def blank_more(self, data: np.ndarray) -> None:
        stops = np.flatnonzero(data == ord("."))
        following = data[stops + 1]
        data[stops[(following < 128) & (following - ord("0") > 9)]] = SPACE


def _usual_form(match: regex.Match[str]) -> str:
    return _VARIANTS.get(match[0]) or str(unicodedata.decimal(match[0], match[0]))


def _marked_breaks(text: str) -> str:
    """With invisible characters in place of each line's end that follows a hyphen. The length stays."""
    if "\n" in text:
        for hyphen, mark, line_end in _LINE_ENDS:
            if hyphen in text:
                text = line_end.sub(partial(_padded, mark), text)
    return text


def _padded(mark: str, match: re.Match[str]) -> str:
    return mark.ljust(len(match[0]), _SOFT_HYPHEN)


def _forms(word: str) -> list[str]:
    if "가" <= word[0] <= "힣":
        # Endings and compounds are too many to list, but words that share a stem share its first syllable and pairs.
        particles = _KOREAN_PARTICLES.search(word, max(2, len(word) - 12))
        stem = word[: particles.start()] if particles else word
        return list(dict.fromkeys([stem, stem[0], *(stem[at : at + 2] for at in range(len(stem) - 1))]))
    if "ء" <= word[0] <= "ي" and (match := _ARABIC_STEM.fullmatch(word)):
        return [match[1]]
    return [word]


RULES: dict[str, Rules] = {
    "standard": Standard(),
    "unicode": Unicode(),
    "sklearn": Sklearn(),
    "whitespace": Whitespace(),
}
