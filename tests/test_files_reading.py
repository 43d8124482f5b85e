import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import mkdtemp

import polars as pl
import pytest
import xlsxwriter

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.reading import open_documents

HEADER = ["id", "body", "team"]
ROWS = [
    ["007", "The café’s printer jams, again; it costs £20", "support"],
    ["1.10", 'She wrote "refund me"\nand left', "billing"],
    ["NA", "", "support"],
    ["12345678901234567890123", "São Paulo office can’t log in", ""],
    ["-5", "Charged twice – please check", "billing"],
]
EXPECTED = [(key, text, [team] if team else []) for key, text, team in ROWS]
RECORDS = [{name: cell or None for name, cell in zip(HEADER, row, strict=True)} for row in ROWS]


def table(rows=(HEADER, *ROWS), separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().replace("\n", end)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet(data):
    content = io.BytesIO()
    pl.DataFrame(data).write_parquet(content)
    return content.getvalue()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rows_of(path, **options):
    return [row for frame in open_documents(path, **options).frames() for row in frame.rows()]


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


SAME_TABLE = {
    "clean.csv": table(),
    "semicolons.csv": table(separator=";"),
    "tabs.tsv": table(separator="\t"),
    "commas.tsv": table(),
    "tabs.csv": table(separator="\t"),
    "declared.csv": "sep=;\n" + table(separator=";"),
    "crlf.csv": table(end="\r\n"),
    "cr.csv": table(end="\r"),
    "bom.csv": table().encode("utf-8-sig"),
    "windows.csv": table().encode("cp1252"),
    "mac.csv": table().encode("mac-roman"),
    "utf16.txt": table(separator="\t", end="\r\n").encode("utf-16"),
    "utf16-without-bom.csv": table().encode("utf-16-le"),
    "blank-rows.csv": table([[], HEADER, ["", "", ""], *ROWS[:2], [], [" "], *ROWS[2:], []]),
    "title.csv": "Tickets, by team\n\n" + table(separator=";"),
    "padded-title.csv": table([["Tickets", "", ""], ["Exported by", "support", ""], HEADER, *ROWS]),
    "upper.CSV": table([["ID", " Body ", "TEAM"], *ROWS]),
    "trailing-separators.csv": table([HEADER, *([*row, ""] for row in ROWS)]),
    "pandas.csv": table([["", *HEADER], *([number, *row] for number, row in enumerate(ROWS))]),
    "packed.csv.gz": gzip.compress(table().encode("cp1252")),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 5, "data": RECORDS}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "lines.json": lines(RECORDS),
    "lines.jsonl": lines(RECORDS) + "\n",
    "packed.jsonl.gz": gzip.compress(lines(RECORDS).encode()),
    "Données [1], *.parquet": parquet(RECORDS),
    "packed.parquet.gz": gzip.compress(parquet(RECORDS)),
    "clean.xlsx": workbook(Tickets=[HEADER, *ROWS]),
    "cover.xlsx": workbook(Cover=[["Made in May"]], Tickets=[["Tickets"], [], HEADER, ROWS[0], [], *ROWS[1:]]),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_one_table_reads_the_same_however_it_is_saved(save, name):
    path = save(name, SAME_TABLE[name])
    assert rows_of(path) == EXPECTED
    assert rows_of(path, text="BODY", label="Team", id="Id") == EXPECTED


def test_the_summary_names_what_was_taken(save):
    path = save("a.csv", table(separator=";").encode("cp1252"))
    assert open_documents(path).summary == (
        f"{path}: CSV, cp1252 (a guess), separator semicolon; text from 'body', labels from 'team', ids from 'id'"
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("A naïve café", "utf-8"),
        ("Smørrebrød på bordet", "cp1252"),
        ("Où est la crème brûlée ?", "cp1252"),
        ("Принтер не работает с понедельника, помогите пожалуйста", "cp1251"),
        ("プリンターが動きません。助けてください。よろしくお願いします。", "cp932"),
    ],
)
def test_the_first_letter_outside_ascii_may_come_late(save, text, encoding):
    path = save("a.txt", ((("It is off. " * 90) + "\n") * 1500 + text).encode(encoding))
    assert rows_of(path)[-1] == ("1501", text, [])


def test_the_encoding_can_be_named(save):
    assert rows_of(save("a.txt", "Größe".encode("cp850")), encoding="cp850") == [("1", "Größe", [])]
    assert rows_of(save("b.csv", table().encode("utf-8-sig")), encoding="utf-8") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", "one\r\n\rtwo\u2028still\x85two\n\n", ["one", "", "two\u2028still\x85two", ""]),
        ("a.txt", 'Yes, "text\nNo, thanks\n', ['Yes, "text', "No, thanks"]),
        ("a.txt", "", []),
        ("a.csv", 'text\nHello, you\n\n""\nBye, all\n', ["Hello, you", "", "", "Bye, all"]),
        ("a.csv", "Report\n\ntext\none\ntwo\n", ["one", "two"]),
        ("a.csv", "text,note\n,kept\n", [""]),
        ("a.csv", 'n, text\n1, "a, b"\n', ["a, b"]),
        ("a.csv", "Nummer;Anliegen\n1;Der Drucker, schon wieder\n", ["Der Drucker, schon wieder"]),
        ("a.csv", "编号,内容\n1,打印机不工作了\n", ["打印机不工作了"]),
        ("a.csv", "1,The printer is broken again\n2,So is mine\n", ["The printer is broken again", "So is mine"]),
        ("a.log", "\x1b[1mA\x1b[0m b\n", ["\x1b[1mA\x1b[0m b"]),
        ("a.csv", "subject,body\nNo power,It is off\n", ["It is off"]),
        ("a.tsv", 'n\ttext\n1\t"Hi" he said\n2\t"open\n', ['"Hi" he said', '"open']),
        ("a.tsv", 'text\n"Hi" he said;\n', ['"Hi" he said;']),
        ("a.json", '["one", null, "half \\ud83d"]', ["one", "", "half ?"]),
        ("a.jsonl", '{"fields": {"text": "a b"}}\n{}\n', ["a b", ""]),
        ("a.xlsx", workbook(A=[["text"], ["NULL"], [], [12], [0.5]]), ["NULL", "", "12", "0.5"]),
        ("a.parquet", parquet({"text": ["one", None]}), ["one", ""]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rows_are_kept_and_numbered(save, name, content, texts):
    assert rows_of(save(name, content)) == [(str(number), text, []) for number, text in enumerate(texts, 1)]


def test_numbers_as_ids_come_back_as_written(save):
    path = save("a.jsonl", '{"id": 1.10, "text": "a"}\n{"id": 123456789012345678901234567890, "text": "b"}')
    assert [row[0] for row in rows_of(path)] == ["1.10", "123456789012345678901234567890"]
    assert rows_of(save("a.parquet", parquet({"id": [2**62 + 1], "text": ["a"]})))[0][0] == str(2**62 + 1)
    assert rows_of(save("a.xlsx", workbook(A=[["id", "text"], [1234567890123, "a"]])))[0][0] == "1234567890123"


def test_several_labels(save):
    records = [{"text": "a", "tags": ["x", "y"]}, {"text": "b", "tags": None}, {"text": "c", "tags": ["z"]}]
    for path, separator in [
        (save("a.jsonl", lines([*records[:2], {"text": "c", "tags": "z"}])), None),
        (save("a.parquet", parquet(records)), None),
        (save("a.csv", "text,tags\na,x| y\nb,\nc,z|\n"), "|"),
    ]:
        assert [row[2] for row in rows_of(path, label_separator=separator)] == [["x", "y"], [], ["z"]]


def test_labels_differ_by_more_than_case_and_spaces(save):
    spellings = {}
    first = save("a.csv", "text,label\na,Front Desk\nb,ｆront  desk. \nc,sales\n")
    assert [row[2] for row in rows_of(first, spellings=spellings)] == [["Front Desk"], ["Front Desk"], ["sales"]]
    assert rows_of(save("b.jsonl", '{"text": "d", "label": ["SALES"]}'), spellings=spellings)[0][2] == ["sales"]


@pytest.mark.parametrize(
    ("others", "label", "key"),
    [
        ({"queue": ["a", "b"] * 20, "ticket_id": range(40)}, "queue", "ticket_id"),
        ({"queue": ["a", "b"] * 20, "category": ["c"] * 40}, "category", None),
        ({"queue": ["a", "b"] * 20, "state": ["c", "d"] * 20}, None, None),
        ({"day": ["2024-01-02", "2024-01-03"] * 20, "count": [1, 2] * 20, "*": range(40)}, None, None),
        ({"target": [0.25, 0.5] * 20, "user_id": ["u1", "u2"] * 20}, None, None),
        ({"topic": [f"t{n}" for n in range(40)], "a_id": range(40), "b_id": range(40)}, None, None),
    ],
)
def test_a_label_or_id_is_taken_only_when_clear(save, others, label, key):
    path = save("a.csv", pl.DataFrame({"text": ["some words"] * 40} | others).write_csv())
    columns = open_documents(path).columns
    assert (columns.label, columns.id) == (label, key)


def test_labels_and_ids_can_be_left_out(save):
    path = save("a.csv", table())
    assert rows_of(path, labels_wanted=False, id="none")[0] == ("1", ROWS[0][1], [])


def test_a_named_key_may_come_late(save):
    path = save("a.jsonl", lines([{"2024": "a"}] * 10_500 + [{"2024": "b", "kind": "x"}]))
    assert rows_of(path, text="2024", label="kind")[-1] == ("10501", "b", ["x"])


def test_a_second_file_takes_the_columns_of_the_first(save):
    first = open_documents(save("a.csv", table()))
    path = save("b.csv", "Body,team,text\nshort,sales,other words\n")
    assert rows_of(path, like=first.columns) == [("1", "short", ["sales"])]


def test_a_folder(save, tmp_path):
    save("spam/2024/b.txt", "Crème brûlée à volonté".encode("cp1252"))
    save("ham/a [1].md.gz", gzip.compress(b"one\r\ntwo"))
    save("top", "")
    for skipped in (".git/config", "ham/.hidden.txt", "ham/scan.png"):
        save(skipped, "no")
    (tmp_path / "ham/loop").symlink_to(tmp_path)
    assert rows_of(tmp_path) == [
        ("ham/a [1].md.gz", "one\ntwo", ["ham"]),
        ("spam/2024/b.txt", "Crème brûlée à volonté", ["spam"]),
        ("top", "", []),
    ]
    assert open_documents(tmp_path).summary == (
        f"{tmp_path}: a folder of 3 files; subfolders as labels, paths as ids; skipped 1 of other kinds ('.png')"
    )


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.parquet", "a.txt"])
def test_frames_are_bounded(save, name, monkeypatch):
    texts = [f"document {number}" for number in range(25_000)]
    frame = pl.DataFrame({"text": texts})
    content = {"a.csv": frame.write_csv(), "a.jsonl": frame.write_ndjson(), "a.json": frame.write_json()}
    file = open_documents(save(name, (content | {"a.parquet": parquet(frame), "a.txt": "\n".join(texts)})[name]))
    assert [len(frame) for frame in file.frames()] == [10_000, 10_000, 5_000]
    monkeypatch.setattr(limits, "FRAME_BYTES", 50_000)
    frames = list(file.frames())
    assert max(frame["text"].str.len_bytes().sum() for frame in frames) < 50_020
    assert pl.concat(frames).select("id", "text").rows() == [(str(n), t) for n, t in enumerate(texts, 1)]


REFUSED = [
    ("a.csv", "id,text\n1,a\n2,b, c\n3,d\n", {}, "line 3 has 3 fields, but the table has 2"),
    ("a.csv", "id,text,label\n1,a,x\n2,b\n3,c,y\n", {}, "line 3 has 2 fields"),
    ("a.csv", "id,text\n1,a, b\n2,c, d\n", {}, "line 2 has 3 fields"),
    ("a.csv", "nr,satz\nk,a\nl,b,c\nm,d,e,f\nn\no\n", {}, "line 3 has 3 fields"),
    ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', {}, "line 3 has an unbalanced quote"),
    ("a.csv", 'id,text\n1,"a\n2,"b"\n', {}, "line 2 has an unbalanced quote"),
    ("a.csv", "Yes, the printer is broken again\nNo, not mine\n", {}, "not clear that the row .* is a header"),
    ("a.csv", "text\nGrüße aus Köln\n".encode() + b"gr\xc3\n", {}, "not all utf-8 text: a byte after .*gr"),
    ("a.csv", "Satz\nJa, gut\nNein, danke\n", {}, "is a header"),
    ("a.csv", "a,b;c\nd,e;f\n", {}, "'comma', 'semicolon' with data.separator="),
    ("a.csv", "question,answer\nWhy is it off,It has no power\n", {}, "'question', 'answer' with data.text="),
    ("a.csv", "text,text\nsome words,more words\n", {}, "'text 1', 'text 2'"),
    ("a.csv", table(), {"text": "nope", "option_style": "--{} "}, "'id', 'body', 'team' with --text NAME"),
    ("a.csv", table(), {"encoding": "klingon"}, "no encoding 'klingon'"),
    ("a.csv", table(), {"separator": "::"}, "must be one character"),
    ("a.csv", table().encode("cp1252"), {"encoding": "utf-8"}, "not all utf-8.*data.encoding="),
    ("a.csv", "", {}, "empty"),
    ("a.csv", bytes(range(256)) * 4, {}, "does not look like text"),
    ("a.txt", ("é" * 150_000).encode() + b"\n\xe9 x", {}, "not all utf-8"),
    ("a.csv", ("text\n" + "é" * 999 + "\n").encode() * 1100 + b"\xe9 x\n", {}, "not all utf-8 text: a byte"),
    ("a.txt", "ham\tSee you\nspam\tWin now\n", {}, "every line has tabs"),
    ("a.csv.gz", gzip.compress(table().encode())[:-20], {}, "cut off"),
    ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "not valid JSON at line 2"),
    ("a.jsonl", '{"text": "a"}\n{"text": ["b"]}\n', {"text": "text"}, "holds lists"),
    ("a.json", '{"text": {"0": "a"}}', {}, "no list of documents"),
    ("a.json", "[" * 100_000, {}, "nested too deeply"),
    ("a.parquet", "id,text\n" * 9, {}, "not what its suffix says"),
    ("a.xlsx", "id,text\n", {}, "not a workbook"),
    ("a.xlsx", workbook(May=[HEADER, *ROWS], June=[HEADER, *ROWS]), {}, "'May', 'June' with data.sheet="),
    ("a.xlsx", workbook(May=[HEADER, *ROWS]), {"sheet": "June"}, "no sheet is named 'June'"),
    ("a.odt", "x", {}, "not a known format"),
]


@pytest.mark.parametrize(("name", "content", "options", "cause"), REFUSED, ids=[case[3] for case in REFUSED])
def test_bad_input_is_refused_by_name(save, name, content, options, cause):
    with pytest.raises(DocvecsError, match=cause):
        rows_of(save(name, content), **options)


def test_missing_input_is_refused_by_name(tmp_path):
    with pytest.raises(DocvecsError, match="no such file"):
        open_documents(tmp_path / "a.csv")
    with pytest.raises(DocvecsError, match="no text files"):
        open_documents(tmp_path)


def test_files_as_a_corpus(save, tmp_path, monkeypatch, caplog):
    from hydra import compose, initialize_config_module
    from hydra.utils import instantiate

    def corpus(*overrides):
        with initialize_config_module("docvecs.conf", version_base=None):
            data = instantiate(compose("data/files", list(overrides)).data)
        data.open(Path(mkdtemp(dir=tmp_path)))
        return data

    monkeypatch.setenv("DOCVECS_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    save("a.csv", table([["id", "2024", "team"], *ROWS]))
    save("b.jsonl", lines([{"2024": "printer"}]))
    for _ in ("read", "cached"):
        caplog.clear()
        with caplog.at_level("INFO", "docvecs"):
            data = corpus("data.path=a.csv", "data.test_path=b.jsonl", "data.text=2024")
        assert "a.csv: CSV, utf-8, separator comma; text from '2024'" in caplog.text
        assert data.table().collect().rows() == [
            *((*row, "train") for row in EXPECTED),
            ("1", "printer", [], "test"),
        ]

    save("folder/old/a.txt", "printer")
    assert corpus("data.path=folder").label_names == ["old"]
    (tmp_path / "folder/old").rename(tmp_path / "folder/new")
    assert corpus("data.path=folder").label_names == ["new"]
    with pytest.raises(Exception, match="needs a file or a folder"):
        corpus()


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from docvecs.errors import DocvecsError
from docvecs.files import reading, writing
for path in sys.argv[1:]:
    try:
        print(sum(map(len, reading.open_documents(path).frames())))
    except DocvecsError as error:
        print(error)
print(sorted({"torch", "pytorch_lightning", "hydra", "wandb", "sklearn"} & set(sys.modules)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_huge_input_is_refused_under_a_memory_cap_without_torch(save):
    def packed(start, megabyte, count):
        return gzip.compress(start) + gzip.compress(megabyte * (10**6 // len(megabyte))) * count

    def edited(old, new, rows):
        source, content = zipfile.ZipFile(io.BytesIO(workbook(A=rows))), io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in source.namelist():
                archive.writestr(name, source.read(name).replace(old, new))
        return content.getvalue()

    cases = [
        ("rows.txt.gz", packed(b"", b"\n", 5000), "expands to over 500 MB"),
        ("line.txt.gz", packed(b"", b"a", 30), "line 1 is longer than the limit"),
        ("cell.csv.gz", packed(b'id,text\n1,"', b"a" * 99 + b"\n", 21), "unclosed quote, or is longer"),
        ("array.json.gz", packed(b"[", b'"a",', 260), "limit is 250 MB"),
        ("long.parquet", parquet({"text": ["a" * 20_000_001]}), "document 1 is longer"),
        ("sparse.xlsx", edited(b'r="A2"', b'r="XFD1048576"', [["text"], ["a"]]), "50,000,000 cells"),
        ("shared.xlsx", edited(b"seed", b"a" * 10**6, [["text"]] + [["seed"]] * 5000), "over 1,000 MB"),
    ]
    command = [sys.executable, "-c", CAPPED, *(save(name, content) for name, content, _ in cases)]
    *messages, imported = subprocess.check_output(command, text=True, timeout=60).splitlines()
    for message, (_, _, cause) in zip(messages, cases, strict=True):
        assert cause in message
    assert imported == "[]"


def test_files_of_two_encodings_that_were_joined_are_refused(tmp_path):
    line = "Herr Müller hat den Drucker neu gestartet\n"
    (tmp_path / "joined.csv").write_bytes(b"text\n" + line.encode() * 10 + line.encode("cp1252") * 30)
    with pytest.raises(DocvecsError, match="not all utf-8"):
        list(open_documents(tmp_path / "joined.csv").frames())
