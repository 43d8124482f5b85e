"""The text of a web page, a PDF or a Word file. Each library is imported when it is first needed."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import accumulate

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.options import Options
from docvecs.files.streams import decoded
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long

_UNSEEN = ["script", "style", "template", "noscript", "svg", "iframe"]
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,hr,"
    "label,legend,li,main,nav,option,p,pre,section,summary,td,th,title"
)
# Parsing takes time in the square of their depth.
_NESTING = re.compile(rb"(?i)<(/?)(?:article|aside|blockquote|center|div|dl|fieldset|figure|main|nav|ol|section|ul)\b")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers of these formats raise almost anything at a damaged file."""
    try:
        yield
    except (DocvecsError, ImportError):
        raise
    except Exception:
        raise DocvecsError(f"it is damaged, protected by a password, or not {kind}. Save it again.") from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise DocvecsError(f"its content takes over {limit // 10**6:,} MB, which is the limit. Split it.")


def html_text(content: bytes | str, options: Options) -> str:
    """The title and what a browser shows, with a line for each block."""
    from selectolax.lexbor import LexborHTMLParser

    _check_size(len(content), limits.MAX_MARKUP_BYTES)
    if isinstance(content, bytes) and (options.encoding or not re.search(rb"(?i)<meta[^>]+charset", content[:1024])):
        content = decoded(content, options)
    tags = _NESTING.findall(content if isinstance(content, bytes) else content.encode(errors="replace"))
    if max(accumulate(-1 if closes else 1 for closes in tags), default=0) > limits.MAX_HTML_DEPTH:
        raise DocvecsError(f"its tags are nested over {limits.MAX_HTML_DEPTH:,} deep, which is the limit. Close them.")
    page = LexborHTMLParser(content, encoding=True)
    page.strip_tags(_UNSEEN, recursive=True)
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in page.text().split("\n"))))


def pdf_text(content: bytes, options: Options) -> str:
    import pypdfium2

    for stream in re.finditer(rb"stream\r?\n(?=x)", content):  # PDFium would unpack a page of any size
        if b"/Image" not in content[max(stream.start() - 1000, 0) : stream.start()].rpartition(b" obj")[2]:
            with suppress(zlib.error):
                packed = memoryview(content)[stream.end() : content.find(b"endstream", stream.end())]
                limit = limits.MAX_MARKUP_BYTES
                _check_size(len(zlib.decompressobj().decompress(packed, limit + 1)), limit)
    pages, size = [], 0
    with parsing("a PDF"), closing(pypdfium2.PdfDocument(content)) as document:
        if len(document) > limits.MAX_PDF_PAGES:
            raise DocvecsError(f"it has over {limits.MAX_PDF_PAGES:,} pages, which is the limit. Split it.")
        for page in document:
            with closing(page):
                pages.append(page.get_textpage().get_text_bounded())
            if (size := size + len(pages[-1])) > MAX_DOCUMENT_CHARACTERS:
                raise too_long("it")
    # PDFium marks a hyphen that splits a word at the end of a line.
    if not (text := re.sub("[\x02\ufffe\r]", "", "\n".join(pages)).strip()):
        raise DocvecsError("it has no text, and may be a scan. Run it through OCR first.")
    return text


def docx_text(content: bytes, options: Options) -> str:
    """The body with its tables, text boxes and tracked insertions, and then the notes."""
    import docx
    from docx.oxml import parse_xml

    with parsing("a Word file"):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        _check_size(sum(member.file_size for member in members), limits.MAX_WHOLE_FILE_BYTES)
        _check_size(sum(m.file_size for m in members if "/media/" not in m.filename), limits.MAX_MARKUP_BYTES)
        document = docx.Document(io.BytesIO(content))
        links = document.part.rels.values()
        notes = [parse_xml(link.target_part.blob) for link in links if link.reltype.endswith(("footnotes", "endnotes"))]
    pieces = []
    # Paragraph.text would leave out text boxes, insertions and form fields.
    for root in document.element, *notes:
        for unseen in list(root.iter("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}pPr")):
            unseen.clear()
        for node in root.iter(*(_WORD + name for name in ("t", *_MARKS))):
            pieces.append(_MARKS.get(node.tag.removeprefix(_WORD)) or node.text or "")
    return "".join(pieces).strip()
