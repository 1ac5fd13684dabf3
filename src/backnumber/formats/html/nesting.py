"""Detects and repairs markup that is nested too deep, usually because of unclosed tags."""

import re
from collections import defaultdict
from itertools import accumulate

from turbohtml import Document

# Excludes void elements, and those that the next of their kind closes.
_NESTING_TAG = r"(?!(?:p|br|hr|li|d[dt]|t[dhr]|img|meta|link|input|option|source|area|wbr)\b)[a-z]"
_TAG_START = re.compile(f"<(/?){_NESTING_TAG}".encode(), re.I)
_TAG = re.compile(rf"<(/?)({_NESTING_TAG}[\w:-]*+)[^<>]*+>", re.I)
_MAX_DEPTH_XPATH = "/*" * 500
_KEPT_DEPTH = 20


def estimate_depth(data: bytes) -> int:
    """An estimate, without parsing."""
    return max(accumulate(-1 if closes else 1 for closes in _TAG_START.findall(data)), default=0)


def may_be_flattened(tree: Document) -> bool:
    """Like a browser, the parser leaves elements empty below 512 levels, headings too."""
    return tree.xpath_one(_MAX_DEPTH_XPATH) is not None


def reduce_nesting(markup: str) -> str:
    """End each outer element of a deep nest where the next begins, so that they are siblings."""
    fragments: list[str] = []
    open_tags: defaultdict[str, list[int]] = defaultdict(list)
    closed_early: set[int] = set()
    end = 0
    for tag in _TAG.finditer(markup):
        fragments += markup[end : tag.start()], tag[0]
        name, end = tag[2].lower(), tag.end()
        stack = open_tags[name]
        if not tag[1]:
            stack.append(len(fragments) - 1)
            if len(stack) > _KEPT_DEPTH + 1:
                closed_early.add(stack[-_KEPT_DEPTH - 1])
                inner = stack[-_KEPT_DEPTH]
                fragments[inner] = f"</{name}>{fragments[inner]}"
        elif stack and stack.pop() in closed_early:
            fragments[-1] = f"<{name}></{name}>"
    return "".join(fragments) + markup[end:]
