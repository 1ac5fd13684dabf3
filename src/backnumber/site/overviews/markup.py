"""An article's outline as Markdown and as wikitext."""

import html
import re

from backnumber.site.schemas import Row

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)|^[-+=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?!\S))")
_WIKI_SYNTAX = re.compile(r"[\[\]{}|<>=~]|&(?=#?\w+;)|'(?=')|_(?=_)|^[*#:;!'-]|:(?=//)")


def render_markdown(outline: Row) -> str:
    def escape(text: str) -> str:
        return _LIST_NUMBER.sub(r"\g<0>\\", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text))

    separator, blocks = outline["separator"], [f"# {escape(outline['subject'])}"]
    for heading, paragraphs in outline["sections"]:
        blocks += [f"## {escape(heading)}"] if heading else []
        blocks += [
            separator.join(f"{escape(row['text'])}\\[{row['reference']}\\]" for row in rows)
            for rows in paragraphs
        ] or [f"*{outline['empty']}*"]
    references = []
    for number, (name, url, locator) in outline["sources"].items():
        link = f"[{escape(name)}](<{url}>)" if url else escape(name)
        suffix = "" if locator in (name, url) else f" ({escape(locator)})"
        references.append(f"{number}. {link}{suffix}")
    return "\n\n".join([*blocks, f"## {outline['references']}", "\n".join(references)]) + "\n"


def render_wikitext(outline: Row) -> str:
    def escape(text: str) -> str:
        return _WIKI_SYNTAX.sub(lambda match: f"&#{ord(match[0])};", text)

    uncited_sources = dict(outline["sources"])

    def format_reference(number: int) -> str:
        if number not in uncited_sources:
            return f'<ref name="s{number}" />'
        name, url, locator = uncited_sources.pop(number)
        # MediaWiki has no relative links, and expands signatures and switches even inside a link.
        url = url if "://" in url else ""
        target = html.escape(url).replace("~~", "%7E%7E").replace("__", "%5F%5F")
        link = f"[{target} {escape(name)}]" if url else escape(name)
        suffix = "" if locator in (name, url) else f" ({escape(locator)})"
        return f'<ref name="s{number}">{link}{suffix}</ref>'

    separator, blocks = outline["separator"], []
    for heading, paragraphs in outline["sections"]:
        blocks += [f"== {escape(heading)} =="] if heading else []
        blocks += [
            separator.join(escape(row["text"]) + format_reference(row["reference"]) for row in rows)
            for rows in paragraphs
        ] or [f"''{outline['empty']}''"]
    return "\n\n".join([*blocks, f"== {outline['references']} ==", "<references />"]) + "\n"
