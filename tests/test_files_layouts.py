"""Headers, titles, footers and quotes: no row is lost, and none is misread."""

import csv
import io
import random

import pytest
from test_files_reading import rows_of, save, table, workbook  # noqa: F401

from docvecs.errors import DocvecsError
from docvecs.files import delimited
from docvecs.files.reading import open_documents

# ruff: noqa: F811

THINGS = ["pump", "fan", "door", "lamp", "oven"]
TEXTS = [f"The {thing} is {state} once again" for thing in THINGS for state in "abcdefgh"]
TEAMS = ["repairs", "sales", "legal", "stores"] * 10
TICKETS = [[f"K-{number}", team, text] for number, (team, text) in enumerate(zip(TEAMS, TEXTS, strict=True))]
HEADER = ["Ref", "Desk", "Details"]
FOOTER = [[], [], ["Open tickets"], ["Made on 3 May, by A. Clerk"]]


def joined(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def texts_of(path, **options):
    return [row[1] for row in rows_of(path, **options)]


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.csv", "collection"])
@pytest.mark.parametrize("labels", [TEAMS, ["0", "1"] * 20])
def test_labels_and_texts_need_no_header(save, name, labels):
    path = save(name, joined(zip(labels, TEXTS, strict=True)))
    assert [row[1:] for row in rows_of(path)] == [(text, [label]) for label, text in zip(labels, TEXTS, strict=True)]
    assert "no header" in open_documents(path).summary


@pytest.mark.parametrize("odd", [["Text", "Category"], ["Comment", "Title"], ["sales", "Message"]])
@pytest.mark.parametrize("place", [0, 1, 11])
def test_a_document_is_not_taken_for_the_header(save, odd, place):
    rows = [[key, team, "fault", text] for key, team, text in TICKETS]
    rows[place][1:3] = odd
    assert texts_of(save("a.csv", table([["Ref", "Desk", "Kind", "Details"], *rows]))) == TEXTS


def test_a_rare_label_does_not_make_a_header(save):
    assert texts_of(save("a.tsv", joined(zip(["odd", *TEAMS[1:]], TEXTS, strict=True)))) == TEXTS


def test_a_row_of_totals_is_kept_and_counted(save, caplog):
    with caplog.at_level("INFO", "docvecs"):
        assert texts_of(save("a.csv", table([HEADER, *TICKETS, ["Total", "40", ""]]))) == [*TEXTS, ""]
    assert "documents with no text: 1" in caplog.text


def test_the_header_can_be_named(save):
    path = save("a.csv", table([["0", "1"], ["7", "so it goes"], ["8", "on and on"]]))
    assert texts_of(path, header="1") == ["so it goes", "on and on"]
    assert texts_of(save("b.csv", "broken fan\nloud pump\n"), header="none") == ["broken fan", "loud pump"]
    with pytest.raises(DocvecsError, match=r"data\.header=9 must be"):
        rows_of(path, header="9")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table([HEADER, *TICKETS, *FOOTER])),
        ("close.csv", table([HEADER, *TICKETS, *FOOTER[2:]])),
        ("padded.csv", table([HEADER, *TICKETS, *([*row, "", "", ""][:3] for row in FOOTER)])),
        ("two.csv", table([HEADER[::2], *(row[::2] for row in TICKETS)]) + "\nOpen tickets\nBy Example, Ltd\n"),
        ("a.tsv", joined([["Report"], HEADER, *TICKETS, *FOOTER])),
        ("a.xlsx", workbook(A=[HEADER, *TICKETS, *FOOTER])),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_a_footer_is_skipped_aloud(save, caplog, name, content):
    assert texts_of(save(name, content)) == TEXTS
    assert caplog.text.count("skipped a footer (rows: 2) that starts with 'Open tickets'") == 1


@pytest.mark.parametrize("start", [0, 2, 390])
def test_quotes_in_a_plain_tsv_are_text_wherever_they_come(save, start):
    for odd in (['"Stop and call us', "it is off", 'a screen of 24"'], ['"Stop" it says']):
        texts = TEXTS * 10
        texts[start : start + len(odd)] = odd
        for keys in (map(str, range(400)), TEAMS * 10):
            assert texts_of(save("a.tsv", joined([("key", "text"), *zip(keys, texts, strict=True)]))) == texts


def test_quotes_can_be_named(save):
    assert texts_of(save("a.csv", 'id,text\n1,"Stop" it says\n'), quote="none") == ['"Stop" it says']
    assert texts_of(save("a.csv", "id,text\n1,'so, it''s off'\n"), quote="single") == ["so, it's off"]


@pytest.mark.parametrize(("row", "cause"), [("7\n8,b c", "has 1 field"), ("7,a,b", "has 3"), ('7,"a', "has an unbal")])
def test_a_late_fault_is_refused_with_its_line(save, monkeypatch, row, cause):
    monkeypatch.setattr(delimited, "_BLOCK", 1000)
    with pytest.raises(DocvecsError, match=f"line 4,002 {cause}"):
        rows_of(save("a.csv", "id,text\n" + '1,"two\nlines"\n' * 2000 + row))


def test_a_legend_is_not_taken_for_the_table(save):
    legend = [["Status", "Description"], ["Open", "nobody has it yet"]]
    path = save("a.xlsx", workbook(May=[HEADER, *TICKETS], Key=legend))
    with pytest.raises(DocvecsError, match="'May', 'Key'"):
        rows_of(path)
    assert texts_of(path, sheet="may") == TEXTS


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    "rows", ["| name | description |\n|---|---|\n| a | b c |\n", "name,description\na,b c\nd,e f\n"]
)
def test_prose_with_a_table_is_kept(save, name, rows):
    content = f"Notes\n\nThe pump leaks\nat night.\n\n{rows}"
    assert texts_of(save(name, content)) == content.splitlines()


def random_table(draw):
    """The rows of a file, the texts in it, and whether it has a header."""
    marks = draw.sample(['"', '"', '""', ",", ", ", ";", "|", "\t", "\n", "'", "é"], draw.randint(0, 4))

    def text():
        pieces = [
            word + " " for word in draw.choices(["pump", "is", "off", "again", "27", "text"], k=draw.randint(3, 9))
        ]
        for mark in draw.choices(marks, k=draw.choice([0, 0, 1, 3])) if marks else []:
            pieces.insert(draw.choice([0, len(pieces), draw.randrange(len(pieces))]), mark)
        return "Oh dear ".join(["", "".join(pieces)][:: draw.choice([1, -1])])

    size, names = draw.choice([2, 3, 8, 40, 250]), draw.sample(["id", "label"], draw.randint(1, 2))
    names.insert(draw.randint(0, len(names)), "text")
    columns = {"id": list(map(str, range(size))), "text": [text() for _ in range(size)]}
    columns["label"] = draw.choices(TEAMS, k=size)
    rows = [list(row) for row in zip(*(columns[name] for name in names), strict=True)]
    has_header = draw.random() < 0.7
    title = draw.choice([[], [], [["Open tickets"]], [["Open tickets"], []]])
    return [*title, *[names] * has_header, *rows, *draw.choice([[], [], FOOTER])], columns["text"], has_header


def written(rows, separator, **options):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, **options).writerows(rows)
    return content.getvalue()


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_read_back_whole_or_are_refused(save, monkeypatch, seed, count=60):
    monkeypatch.setattr(delimited, "_BLOCK", 2000)
    draw = random.Random(seed)
    for _ in range(count):
        rows, texts, has_header = random_table(draw)
        if separator := draw.choice([",", ";", "\t", None, None]):
            quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            content, must_read = written(rows, separator, quoting=quoting), has_header
        else:
            content, must_read = joined(rows), not any("\t" in text or "\n" in text for text in texts)
        try:
            found = texts_of(save("a.csv" if separator in (",", ";") else "a.tsv", content))
        except DocvecsError:
            assert not must_read, content
            continue
        if must_read or separator:
            assert found == texts, content
        else:  # a bare line break at the edge of a text cannot be told from a blank line or a title
            assert len(found) >= len(texts), content
            assert all(text.split("\n")[-1].strip() in "\n".join(found) for text in texts[:-1]), content
