"""E-mail: the subject and body of each, without its attachments."""

import email
import email.policy
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from itertools import chain, pairwise
from pathlib import Path

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.office import html_text, parsing
from docvecs.files.options import Options
from docvecs.files.streams import chunks, decoded

_HEADER = re.compile(rb"[!-9;-~]+:")
_BOX = re.compile(rb"From \S.*\n[!-9;-~]+:")
_MIME = re.compile(rb"(?i)(?:(?:[!-9;-~]+:|[ \t]).*\n)*?mime-version:")


def suffix_by_content(path: Path) -> str:
    """Mail programs keep boxes and single mails in files without one."""
    with suppress(OSError), path.open("rb") as file:  # reading it will name the failure
        start = file.read(1 << 15)
        return ".mbox" if _BOX.match(start) else ".eml" if _MIME.match(start) else ""
    return ""


def box(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    """The mails of an mbox, each with its id."""
    return ((f"{name}#{number}", mail) for number, mail in enumerate(filter(bytes.strip, _split(path)), 1))


def _split(path: Path) -> Iterator[bytes]:
    """`mailbox` cannot read a gzip, and cuts a mail at any sentence that starts with From."""
    lines = chain.from_iterable(chunk.splitlines(keepends=True) for chunk in chunks(path))
    mail = io.BytesIO()
    for line, following in pairwise(chain(lines, [b""])):
        if line.startswith(b"From ") and _HEADER.match(following):
            yield mail.getvalue()
            mail = io.BytesIO()
        elif mail.tell() + mail.write(line[1:] if line.startswith(b">From ") else line) > limits.MAX_WHOLE_FILE_BYTES:
            raise DocvecsError(f"a mail in it is over {limits.MAX_WHOLE_FILE_BYTES // 10**6} MB, which is the limit.")
    yield mail.getvalue()


def text_of(content: bytes, options: Options) -> str:
    with parsing("a mail"):
        mail = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
        if not any(name in mail for name in ("from", "to", "subject", "date", "content-type")):
            raise DocvecsError("it has no mail headers. If it is plain text, name it .txt.")
        return "\n".join(filter(None, [str(mail["subject"] or "").strip(), _body(mail, options)]))


def _body(part: EmailMessage, options: Options) -> str:
    kind = part.get_content_type()
    if part.is_attachment():
        return ""
    if kind.startswith("multipart/"):
        if not part.is_multipart():
            raise DocvecsError("it is damaged: its parts are missing. Save it again.")
        inner = [each for each in part.iter_parts() if not each.get_filename()]
        texts = filter(None, (_body(each, options) for each in inner))  # type: ignore[arg-type]
        return next(texts, "") if kind == "multipart/alternative" else "\n".join(texts)  # the plainest comes first
    if kind not in ("text/plain", "text/html"):
        return ""
    content: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
    text = _as_declared(content, part.get_content_charset("ascii"), options)
    return html_text(text, options) if kind == "text/html" else text.replace("\r\n", "\n").strip()


def _as_declared(content: bytes, charset: str, options: Options) -> str:
    with suppress(LookupError, UnicodeError):  # mailers often name a wrong one
        return content.decode("cp1252" if charset == "iso-8859-1" else charset)
    return decoded(content, options)
