"""A file of each kind that Backnumber reads, with `count` rows, pages or paragraphs."""

import io
from datetime import timedelta
from random import Random

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.inputs import FIRST_NEWS
from tests.formats.news_files import saved

_WORDS = "the river council harbour of was opened new bridge in after long debate and town".split()  # noqa: SIM905


def generate_table(extension, count):
    rows = [
        [f"a{index}", str(FIRST_NEWS + timedelta(index // 100)), f"新しい橋が開通 {index}", body]
        for index in range(count)
        for body in [f"市は{index}日、新しい橋の開通を発表した。" * 40]
    ]
    return saved(extension, [["id", "date", "headline", "body"], *rows])


def generate_captions(count):
    def format_timestamp(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},000"

    return "".join(
        f"{index + 1}\n{format_timestamp(4 * index)} --> {format_timestamp(4 * index + 3)}\n"
        f"市は新しい橋の開通を{index}日に発表しました。\n\n"
        for index in range(count)
    ).encode()


def generate_warc(pages):
    writer = WARCWriter(file := io.BytesIO())
    for index, page in enumerate(pages):
        headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        url = f"https://news.example/2000/01/01/{index}.html"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(page), http_headers=headers)
        )
    return file.getvalue()


def generate_alto(count):
    def format_line(text, top, height):
        words = (
            f'<String CONTENT="{word}" HPOS="{40 * offset}" VPOS="{top}" '
            f'WIDTH="36" HEIGHT="{height}"/>'
            for offset, word in enumerate(text.split())
        )
        return f"<TextLine>{''.join(words)}</TextLine>"

    blocks = "".join(
        f'<TextBlock ID="b{index}">{format_line("NEW BRIDGE OPENED", 200 * index, 20)}'
        + "".join(
            format_line(text, 200 * index + 30 + 12 * offset, 10)
            for offset, text in enumerate(lines)
        )
        + "</TextBlock>"
        for index, lines in enumerate(_generate_paragraphs(count))
    )
    page = f'<Page WIDTH="1000" HEIGHT="{200 * count}"><PrintSpace>{blocks}</PrintSpace></Page>'
    return f"<alto><Layout>{page}</Layout></alto>".encode()


def generate_markdown(count):
    return _generate_markup(count, "## Part {}", "**A** [town](town.md).")


def generate_wikitext(count):
    return _generate_markup(
        count, "== Part {} ==", "'''A''' [[town]].<ref>{{cite web|title=A}}</ref>"
    )


def generate_pdf(count):
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    paragraphs = _generate_paragraphs(4 * count)
    with matplotlib.rc_context({"pdf.use14corefonts": True}), PdfPages(file := io.BytesIO()) as out:
        for offset in range(0, len(paragraphs), 4):
            figure = Figure((8, 11))
            figure.text(0.1, 0.1, "\n".join(map("\n".join, paragraphs[offset : offset + 4])))
            out.savefig(figure)
    return file.getvalue()


def _generate_markup(count, heading, markup):
    return "".join(
        f"{heading.format(index)}\n\n{' '.join(lines)} {markup}\n\n"
        for index, lines in enumerate(_generate_paragraphs(count))
    ).encode()


def _generate_paragraphs(count):
    random = Random(0)
    return [
        [" ".join(random.choices(_WORDS, k=9)).capitalize() + "." for _ in range(10)]
        for _ in range(count)
    ]
