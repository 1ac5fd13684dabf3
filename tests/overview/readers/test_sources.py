import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from backnumber.errors import StorageError
from backnumber.formats.rejections import RejectedRecord
from backnumber.formats.tabular import grids
from backnumber.overview.readers import sources
from backnumber.overview.readers.records import Source
from backnumber.overview.readers.registry import read_sources
from backnumber.overview.readers.subjects import read_subjects
from backnumber.synthetic import write_overview_set
from formats.news_files import saved

STREAMED = [".jsonl", ".jsonl.gz", ".csv", ".csv.gz", ".parquet"]
PROSE = "Kelderay lies seventeen kilometres west of the mainland, and has two villages."
MORE = "The ferry sails three times a day, and the crossing takes seventy minutes."


def read(path, data):
    data = data.encode() if isinstance(data, str) else data
    return list(read_sources(path, io.BytesIO(data), "file"))


def build_pdf(*pages, title=""):
    """Each page is a list of lines, of which an empty one is a gap."""
    sink = io.BytesIO()
    with rc_context({"pdf.use14corefonts": True}), PdfPages(sink, metadata={"Title": title}) as out:
        for lines in pages:
            figure = Figure((8, 11))
            for number, line in enumerate(lines):
                figure.text(0.1, 0.9 - number * 0.017, line, family="monospace", weight="medium")
            out.savefig(figure)
    return sink.getvalue()


@pytest.mark.parametrize("extension", [*STREAMED, ".json", ".xlsx"])
def test_read_sources_any_table_gives_same_sources(extension):
    rows = [
        ("記事番号", "タイトル", "URL", "本文"),
        ("007", " 汐凪島 ", "https://example.org/", "島。"),
    ]
    assert read(f"a{extension}", saved(extension, rows))[0][:4] == ("007", "汐凪島", *rows[1][2:])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text('a島 ,"#\t\r\n\xa0\u2028{', max_size=8), min_size=1, max_size=4),
    st.sampled_from(STREAMED),
)
def test_read_sources_row_text_is_verbatim(edges, extension):
    texts = [f"{edge}汐凪島の港{edge}" for edge in edges]
    data = saved(extension, [("title", "text"), *(("t", text) for text in texts)])
    assert [source.text for source in read(f"a{extension}", data)] == texts


def test_read_sources_only_text_is_required():
    assert read("a.jsonl", '\n{"text": "a", "links": ["b"]}') == [Source("file:2", "", "", "a", 2)]
    assert read("a.csv", "text\n# Isle") == [Source("file:2", "", "", "# Isle", 2)]


@pytest.mark.parametrize(
    "text",
    [
        '[\n{"text": "a"},\n{"text": "b"}\n]',
        '\n{"sources": [\n{"text": "a"},\n{"text": "b"}\n]}',
        '{\n "text": "a"\n}\n{\n "text": "b"\n}',
        '\ufeff{"text": "a"}\r\n\r\n\ufeff{"text": "b"}\r\n',
    ],
)
def test_read_sources_multiline_json_is_read(text):
    assert [source.text for source in read("a.jsonl", text)] == ["a", "b"]


class TrackedStream(io.BytesIO):
    """Counts what is read, and fails as a disk would beyond `limit`."""

    taken, limit = 0, float("inf")

    def read(self, size=-1):
        data = super().read(size)
        self.taken += len(data)
        if self.taken > self.limit:
            raise StorageError("the disk failed")
        return data

    read1 = read


@pytest.fixture(scope="module")
def many_rows():
    rng = random.Random(1)
    return [("text",), *((rng.randbytes(1000).hex(),) for _ in range(4000))]


@pytest.mark.parametrize("extension", STREAMED)
def test_read_sources_stream_is_read_lazily(extension, many_rows):
    stream = TrackedStream(saved(extension, many_rows))
    rows = read_sources(f"a{extension}", stream, "file")
    assert next(rows).text == many_rows[1][0]
    assert stream.taken < len(stream.getvalue()) / 2
    assert 1 + sum(isinstance(row, Source) for row in rows) == 4000
    assert not stream.closed


@pytest.mark.parametrize("extension", [*STREAMED, ".html", ".pdf", ".txt"])
def test_read_sources_storage_failure_propagates(extension):
    stream = TrackedStream(
        saved(extension if extension in STREAMED else ".csv", [("text",), (PROSE,)])
    )
    stream.limit = 20
    with pytest.raises(StorageError):
        list(read_sources(f"a{extension}", stream, "file"))


def test_read_sources_late_invalid_bytes_reject_only_their_row():
    plain = (json.dumps({"text": PROSE * 100}) + "\n").encode() * 200
    rows = ['{"text": "島"}'.encode(), b'{"text": "\xff"}', rb'{"text": "a\ud83d"}']
    good, bad, halved = read("a.jsonl", plain + b"\n".join(rows))[200:]
    assert (good.text, halved.text) == ("島", "a\ufffd")
    assert (bad.row, "UTF-8" in bad.reason) == (202, True)


def test_read_sources_unclosed_quote_rejects_one_row(monkeypatch):
    monkeypatch.setattr(grids, "_MAX_ROW_CHARACTERS", 50)
    bad, *rest = read("a.csv", 'id,text\n1,"open\n' + "2,closed\n" * 30)
    assert (bad.row, [source.row for source in rest]) == (2, list(range(3, 33)))


def test_read_sources_empty_and_overlong_texts_are_rejected(monkeypatch):
    monkeypatch.setattr(sources, "MAX_CHARACTERS", 10)
    empty, long, good = read("a.csv", f'id,text\n1, \n2,"{PROSE}"\n3,short')
    assert (empty.status, "longer than 10" in long.reason, good.id) == ("skipped", True, "3")
    assert "longer than 10" in read("a.txt", PROSE)[0].reason


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f"# Kelderay #\r\n{PROSE}\r\n", "Kelderay"),
        (f"\nKelderay\n========\n\n{PROSE}\xa0 ", "Kelderay"),
        (f'---\ntitle: "Kelderay"\n---\n{PROSE}', "Kelderay"),
        ("汐凪島\n汐凪島は本土の南西にある。", "汐凪島"),
        (f"{PROSE}\n\n{MORE}", "my notes"),
        ("Kelderay lies to the\nwest of the mainland.", "my notes"),
    ],
)
def test_read_sources_text_file_is_verbatim_and_titled(text, title):
    assert read("in/my_notes.MD", text) == [Source("file", title, "", text)]


def test_read_sources_page_gives_main_text_subheadings_and_lists():
    page = f"""<title>Kelderay | Isles</title><link rel=canonical href="https://example.org/k">
        <nav><a href=/>Home</a></nav><main><h1>Kelderay</h1>
        <p>{PROSE}<sup><a href=#n1>1</a></sup></p>
        <table><tr><th>Area<td>27</table>
        <section id=social-life><h2>Social life<span class=mw-editsection>edit</span></h2>
        <p>{MORE}[2] {MORE}</p><p>It covers 27 km<sup>2</sup>, with:</p>
        <ul><li>a hall<li><p>an inn</ul></section>
        <h2>References</h2><ol><li>A gazetteer of the isles, second edition.</ol></main>
        <footer>We use cookies to improve this site, and you agree to it.</footer>"""
    (source,) = read("a.html", page)
    assert source[:3] == ("file", "Kelderay", "https://example.org/k")
    assert source.text.split("\n\n") == [
        *(PROSE, "Social life", f"{MORE} {MORE}"),
        *("It covers 27 km2, with:", "• a hall", "• an inn"),
    ]


def test_read_sources_dominant_section_keeps_other_sections():
    long = f"<div class=b><h2>Transport</h2><div>{f'<p>{MORE}' * 30}</div></div>"
    page = f"<title>Kelderay</title><article><h1>Kelderay</h1><div class=a><p>{PROSE}</div>{long}"
    page += "<div class=c><h2>Wildlife</h2><p>Otters hunt in the bay.</div></article>"
    parts = read("a.html", page)[0].text.split("\n\n")
    assert parts[:2] + parts[-2:] == [PROSE, "Transport", "Wildlife", "Otters hunt in the bay."]


@pytest.mark.parametrize("top", ["", "<title>Kelderay</title>", "<h1>Kelderay</h1>"])
def test_read_sources_page_without_title_or_date_is_read(top):
    (source,) = read("a.htm", f"{top}<p>{PROSE}</p>")
    assert (source.title, source.text) == ("Kelderay" if top else "a", PROSE)


def test_read_sources_pdf_lines_are_joined_into_paragraphs():
    first = [
        *("Gazetteer of the Isles", "", "Kelderay", ""),
        "Kelderay lies seventeen kilometres west of the main-",
        "land, and a single-track road links its villages to",
        "Carrick Quay.",
        "",
        "The ferry sails three times a day. From it a single-",
        "track road climbs the hill, and goes on as far as a",
        *("", "1"),
    ]
    second = ["Gazetteer of the Isles", "", "lighthouse on the cape.", "", "Page 2 of 2"]
    (source,) = read("a.pdf", build_pdf(first, second, title="Microsoft Word - draft.doc"))
    assert source.title == "Kelderay"
    assert source.text.split("\n\n")[1:] == [
        "Kelderay lies seventeen kilometres west of the mainland, and a single-track road links "
        "its villages to Carrick Quay.",
        "The ferry sails three times a day. From it a single-track road climbs the hill, and goes "
        "on as far as a lighthouse on the cape.",
    ]


def test_read_sources_scanned_pdf_is_skipped_with_ocr_hint():
    assert "OCR" in read("a.pdf", build_pdf([]))[0].reason


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.pdf", "%PDF-1.4", "PDF"),
        ("a.html", "<div id=app></div>", "no text"),
        ("a.html", "", "empty"),
        ("a.txt", " \n", "empty"),
        ("a.txt", "", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
        ("a.jsonl", "", "empty"),
        ("a.csv", "", "empty"),
        ("a.csv", "id,words\n1,a", "column 'text'"),
        ("a.docx", "", "ending"),
    ],
)
def test_read_sources_invalid_file_is_rejected_once(path, data, cause):
    (rejected,) = read(path, data)
    assert cause in rejected.reason


@pytest.mark.parametrize("extension", [*STREAMED, ".pdf", ".html", ".txt"])
def test_read_sources_corrupt_file_never_raises(extension):
    documents = {
        ".pdf": build_pdf([PROSE], title="Isle"),
        ".html": f"<h1>Isle</h1><li>{PROSE}".encode(),
    }
    original = documents.get(extension) or saved(extension, [("id", "text"), ("1", PROSE)])
    rng = random.Random(1)
    for _ in range(80):
        data = bytearray(original)
        data[rng.randrange(len(data))] = rng.randrange(256)
        for result in read(f"a{extension}", bytes(data[: rng.choice([None, None, -9])])):
            assert isinstance(result, Source | RejectedRecord)


@pytest.mark.parametrize(("language", "unsourced"), [("en", ["Wexholm"]), ("ja", [])])
def test_read_sources_demo_data_covers_its_subjects(tmp_path, language, unsourced):
    write_overview_set(tmp_path, language)
    records = read("sources.jsonl", (tmp_path / "sources.jsonl").read_bytes())
    text = "".join(source.text for source in records)
    subjects = read_subjects("subjects.txt", (tmp_path / "subjects.txt").read_bytes())
    assert [subject.name for subject in subjects if subject.name not in text] == unsourced


@pytest.mark.parametrize(
    "top",
    [
        "<title>Kelderay | Gazetteer of the Isles</title>",
        "<title>Kelderay - Gazetteer of Isles</title><h1>Gazetteer of Isles</h1><h2>Kelderay",
        "<title>Gazetteer of Isles | Kelderay</title><h1>Gazetteer of Isles</h1><h1>Kelderay",
    ],
)
def test_read_sources_short_title_is_preferred_to_site_name(top):
    (source,) = read("a.html", f"{top}</h1><div><p>{PROSE}</p></div>")
    assert (source.title, source.text) == ("Kelderay", PROSE)


@pytest.mark.parametrize("extension", STREAMED)
@pytest.mark.parametrize(
    ("later", "day"), [("14/03/1998", "1998-03-04"), ("03/14/1998", "1998-04-03"), ("soon", "")]
)
def test_read_sources_later_row_gives_date_order(extension, later, day):
    data = saved(extension, [("date", "text"), ("04/03/1998", PROSE), (later, PROSE)])
    first, second = read_sources(f"a{extension}", io.BytesIO(data), "file")
    assert (first.date, second.text) == (day, PROSE)


def test_read_sources_front_matter_with_trailing_spaces_is_read():
    data = f"--- \ntitle: Kelderay \n--- \n{PROSE}".encode()
    assert [source.title for source in read_sources("a.md", io.BytesIO(data), "a")] == ["Kelderay"]
