"""Mail, web pages, PDF and Word files, alone and in folders."""

import gzip
import io
import mailbox
import zipfile
import zlib
from email.message import EmailMessage

import docx
import polars as pl
import pytest
from matplotlib.figure import Figure
from test_files_reading import rows_of, save  # noqa: F401

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.reading import open_documents

# ruff: noqa: F811

SUBJECT, BODY = "Grüße vom Café", "Die Tür klemmt seit März. " * 4 + "Danke\nFrom the desk of Zoë"


def mail(body=BODY, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.org", SUBJECT
    message.set_content(body, **options)
    return message


def with_everything():
    message = mail()
    message.add_alternative("<p>The same again</p>", subtype="html")
    message.add_attachment(b"\0\1" * 99, maintype="application", subtype="pdf", filename="a.pdf")
    message.add_attachment("an attached note", filename="note.txt")
    message.add_attachment(mail("an attached mail"))
    return message


MAILS = [
    mail(cte="8bit"),
    mail(cte="base64"),
    mail(cte="quoted-printable", charset="iso-8859-1"),
    mail(f"<style>p {{}}</style><p>{BODY.replace(chr(10), '<br>')}</p>", subtype="html", cte="base64"),
    with_everything(),
]


def pdf(*lines):
    figure, content = Figure(), io.BytesIO()
    for number, line in enumerate(lines):
        figure.text(0.1, 0.9 - number / 20, line)
    figure.savefig(content, format="pdf")
    return content.getvalue()


def word(old=b"", new=b""):
    document, content, edited = docx.Document(), io.BytesIO(), io.BytesIO()
    document.add_paragraph("The do").add_run("or\tsticks").bold = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "left", "right"
    document.save(content)
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, part.replace(old, new) if name == "word/document.xml" else part)
    return edited.getvalue()


@pytest.mark.parametrize("message", MAILS)
def test_a_mail_is_its_subject_and_body(save, message):
    assert rows_of(save("a.eml", bytes(message))) == [("a.eml", f"{SUBJECT}\n{BODY}", [])]


@pytest.mark.parametrize("wrong", [b"us-ascii", b"unknown-8bit"])
def test_a_mail_may_name_the_wrong_charset(save, wrong):
    path = save("a.eml", bytes(MAILS[0]).replace(b'"utf-8"', wrong))
    assert rows_of(path)[0][1] == f"{SUBJECT}\n{BODY}"


def test_an_mbox_has_a_document_for_each_mail(save, tmp_path):
    box = mailbox.mbox(tmp_path / "a.mbox")
    for message in MAILS:
        box.add(message)
    box.close()
    for path in tmp_path / "a.mbox", save("b.mbox.gz", gzip.compress((tmp_path / "a.mbox").read_bytes())):
        assert rows_of(path) == [(f"{path.name}#{number}", f"{SUBJECT}\n{BODY}", []) for number in range(1, 6)]


@pytest.mark.parametrize(("head", "encoding"), [("", "utf-8"), ("", "cp1251"), ("<meta charset=koi8-r>", "koi8-r")])
def test_a_page_is_what_a_browser_shows(save, head, encoding):
    page = f"{head}<title>Help</title><script>var a</script><!-- no --><p>Принтер не <b>раб</b>отает<p>a<li>b &amp; c"
    assert rows_of(save("a.html", page.encode(encoding)))[0][1] == ("Help\nПринтер не работает\na\nb & c")


def test_a_word_file_has_its_tables_and_insertions(save):
    changes = b"<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t> now</w:t></w:r></w:ins>"
    path = save("a.docx", word(b"sticks</w:t></w:r>", b"sticks</w:t></w:r>" + changes))
    assert rows_of(path)[0][1] == "The door\tsticks now\nleft\nright"


def test_a_folder_names_and_counts_what_it_cannot_read(save, tmp_path, caplog):
    save("in/a.pdf", pdf("The pump leaks", "at night"))
    save("in/b.docx", word())
    save("logs/c.log", "\x1b[31mFAIL\x1b[0m pump\n")
    save("logs/7.", "a dot is no suffix")
    save("scan.pdf", pdf())
    for name in ("cut.docx", "cut.pdf", "cut.eml", "program"):
        save(name, bytes(range(256)) * 4)
    assert rows_of(tmp_path) == [
        ("in/a.pdf", "The pump leaks\nat night", ["in"]),
        ("in/b.docx", "The door\tsticks\nleft\nright", ["in"]),
        ("logs/7.", "a dot is no suffix", ["logs"]),
        ("logs/c.log", "\x1b[31mFAIL\x1b[0m pump\n", ["logs"]),
    ]
    for name in ("scan.pdf", "cut.docx", "cut.pdf", "cut.eml", "program"):
        assert f"skipped 1 ({name}): it" in caplog.text
    with pytest.raises(DocvecsError, match=r"scan\.pdf: it has no text, and may be a scan"):
        rows_of(tmp_path / "scan.pdf")


def test_huge_files_are_refused(save, monkeypatch):
    with pytest.raises(DocvecsError, match="over 50 MB"):
        rows_of(save("a.docx", word(b"left", b"a" * 51_000_000)))
    with pytest.raises(DocvecsError, match="over 50 MB"):
        rows_of(save("a.pdf", pdf("a") + b"9 0 obj <<>> stream\n" + zlib.compress(b" " * 51_000_000, 1) + b"endstream"))
    with pytest.raises(DocvecsError, match="nested over 10,000 deep"):
        rows_of(save("a.html", "<div>" * 20_000))
    monkeypatch.setattr(limits, "MAX_PDF_PAGES", 0)
    with pytest.raises(DocvecsError, match="over 0 pages"):
        rows_of(save("a.pdf", pdf("a")))


def test_a_file_that_links_lead_to_is_read_once_under_its_own_name(save, tmp_path):
    save("in/new/a.txt", "one")
    save("elsewhere/b.txt", "two")
    for link, target in {"alias": "in/new", "0.txt": "in/new/a.txt", "far": "elsewhere", "too": "elsewhere"}.items():
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    (tmp_path / "in/broken.txt").symlink_to(tmp_path / "gone")
    assert rows_of(tmp_path / "in") == [("far/b.txt", "two", ["far"]), ("new/a.txt", "one", ["new"])]
    assert not open_documents(tmp_path / "in").numbered


@pytest.mark.parametrize(
    ("name", "given", "count"), [("Inbox", "Inbox", 3), ("Work.mbox/mbox", "Work.mbox", 3), ("cur/17", ".", 1)]
)
def test_mail_needs_no_suffix(tmp_path, name, given, count):
    mail = "Subject: Toner\nMIME-Version: 1.0\nContent-Transfer-Encoding: base64\n\nSXQgaXMgZW1wdHk=\n"
    (tmp_path / "in" / name).parent.mkdir(parents=True)
    (tmp_path / "in" / name).write_text(f"From - Mon Jan  4 2021\n{mail}\n" * count if count > 1 else mail)
    assert (
        pl.concat(open_documents(tmp_path / "in" / given).frames())["text"].to_list() == ["Toner\nIt is empty"] * count
    )
