"""Patterns for the boilerplate and the notices that news sites have in common."""

import re
from functools import lru_cache
from typing import Literal

from turbohtml import Element

Role = Literal["", "boilerplate", "caption", "byline"]

MIN_PROSE_LENGTH = 12

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MODIFIER = re.compile(r"(?<!\S)(?:(?:has|with|no|is|tag|category)[-_]\S+|\S*[:\[]\S*)")
_BOILERPLATE = re.compile(
    r"""(?<![a-z])(?:
        g?navi?(?:gation|bar)?|menu|side(?:bar)?|(?:bread|topic)(?:crumbs?|path)|pankuzu|masthead
      | (?:site|global)[-_]*header|footer|related?|relation|kanren|recommend[a-z]*|ranking|popular
      | shar(?:e|ing)|social|sns|comments?|ads?|advert[a-z]*|banner|promo(?:tion)?|sponsor[a-z]*
      | newsletter|subscri(?:be|ption)|signup|login|modal|popup|cookies?|consent|pager|pagination
      | tags|keywords?|copyright|toolbar|btn|button|profile|bio|outbrain|taboola|teaser
      | tooltip|sr-only|visually-?hidden|screen-reader
    )(?![a-z])|(?<!\S)(?:header|today)(?!\S)""",
    re.VERBOSE,
)
_CAPTION = re.compile(r"caption|cutline|(?<![a-z])(?:cap|photo[-_]*(?:text|txt|desc))(?![a-z])")
_BYLINE = re.compile(r"(?<![a-z])(?:by-?line|authors?|date|timestamp|credits?)(?![a-z])")
_SENTENCE = re.compile(r"[｡．]|[.!?！？…」][\"'”’)]?\s*$|[a-z]{3}[.!?][\"'”’)]?\s|、.{12,}、")
_NOTICE = re.compile(
    r"""この(?:記事|コンテンツ)(?:は|を|の続き).{0,16}(?:会員|有料|購読|シェア|印刷|読む|お読み)
      | (?:会員|読者)(?:登録|限定).{0,30}(?:読み|読め|ご覧|ご利用|ください|必要です)
      | 残り\s*[\d,]+\s*文字
      | 無断(?:転載|複製|で.{0,8}転載)|著作権は.{0,30}(?:帰属|属し)
      | ログイン(?:して|する|が必要).{0,20}(?:読|ください|ます)
      | JavaScript.{0,12}(?:有効|無効)|続きを読む
    """,
    re.VERBOSE,
)
# Apart, because a search skips ahead only if each of its branches begins with a plain character.
_IMAGE_FEATURE = re.compile(r"[【＜<\[■▼◆]?(?:写真|画像|動画)特集")
_ENGLISH_NOTICE = re.compile(
    r"all rights reserved|^(?:copyright\s*(?:©|\(c\)|\d)|©)|^advertisement$|^share (?:this|on)"
    r"|^(?:sign (?:up|in)|subscribe|log in|register) (?:to|for|now|today)|already a subscriber"
    r"|(?:to|^) ?continue reading|enable javascript|^follow us on|^(?:read more|related|see also):"
    r"|^by \w.{0,60}[^.]$"
)
_RELATED = re.compile(
    r"\W*(?:関連(?:記事|ニュース|リンク|情報|キーワード)|[あ合]わせて読みたい|おすすめ記事|こちらも\w{0,8}"
    r"|related(?: \w+)?|more (?:stories|on this \w+)|read (?:more|next)|most (?:read|popular))\W*",
    re.I,
)
# 写真家 and 写真展 begin ordinary sentences, and so does 写真を.
_PHOTO = re.compile(
    r"[【（(\[［＜<〈《]写真[^】）)\]］＞>〉》]{0,4}[】）)\]］＞>〉》][\s＝=：:]*"
    r"|[▲△▼■◆]?写真(?:説明|[上下左右中\d①-⑨])?(?:[\s＝=：:・…／/]+|(?=[は（(]))"
)
_GALLERY = re.compile(
    r"(?:こちら|を見る|をみる|もっと見る|ギャラリー|全\s*\d+\s*枚|拡大(?:する)?)(?:\W+\d+枚)?\W*$"
)


def classify_element(node: Element) -> Role:
    if not node.attrs:
        return ""
    id = node.attr("id") or ""
    if node.attr("hidden") is not None and not id.startswith("S:"):  # React's streamed parts
        return "boilerplate"
    if (style := node.attr("style")) and "display:none" in style.replace(" ", ""):
        return "boilerplate"
    return _classify_names(node.attr("class"), id or node.attr("role"))


@lru_cache(maxsize=1 << 13)
def _classify_names(classes: str | None, name: str | None) -> Role:
    names = _MODIFIER.sub("", _WORD_START.sub("-", f"{classes or ''} {name or ''}").lower())
    if _BOILERPLATE.search(names):
        return "boilerplate"
    return "caption" if _CAPTION.search(names) else "byline" if _BYLINE.search(names) else ""


def is_prose(text: str) -> bool:
    if len(text) < MIN_PROSE_LENGTH:
        return False
    return len(text) > 120 or "。" in text or _SENTENCE.search(text) is not None


@lru_cache(maxsize=256)  # each paragraph is tested several times
def is_notice(text: str) -> bool:
    """Return whether `text` is a notice from the site, and not part of the article."""
    if len(text) > 200:
        return False
    if (text[:9].isascii() or text[0] == "©") and _ENGLISH_NOTICE.search(text.lower()):
        return True
    return bool(_NOTICE.search(text) or _IMAGE_FEATURE.match(text))


def is_related_links_heading(text: str) -> bool:
    return len(text) < 24 and _RELATED.fullmatch(text) is not None


def starts_with_photo(text: str) -> bool:
    return _PHOTO.match(text) is not None


def points_to_gallery(text: str) -> bool:
    return _GALLERY.search(text[-16:]) is not None
