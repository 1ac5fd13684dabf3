"""Menus, styles and scripts that make a generated page as large as a real one."""

from functools import cache
from random import Random

_SECTIONS = ("社会", "政治", "経済", "国際", "地域", "文化", "科学", "暮らし", "教育", "医療")
_FORMATS = ("速報", "特集", "連載", "解説", "写真", "動画", "一覧")


@cache
def expand_boilerplate(site):
    """Return `site` with full-size `before` and `after`."""
    rng = Random(site.name)
    styles = "".join(
        f".m-{rng.getrandbits(20):x}{{margin:0 {rng.randrange(24)}px;"
        f"color:#{rng.getrandbits(24):06x}}}"
        for _ in range(600)
    )
    scripts = "".join(_generate_script(rng) for _ in range(7))
    menus = [_generate_menu(rng) for _ in range(8)]
    trackers = "".join(_generate_script(rng) for _ in range(7))
    top, bottom = "".join(menus[:4]), "".join(menus[4:])
    notice = f"{site.name}　このページは自動生成した架空の記事です。"
    if site.has_ruby:
        top, bottom = f"<header><nav>{top}</nav></header>", f"<footer>{bottom}{notice}</footer>"
    else:
        top, bottom = f"<div>{top}</div>", f"<div>{bottom}</div><address>{notice}</address>"
    return site._replace(
        before=f"<style>{styles}</style>{scripts}</head><body>{top}",
        after=f"{bottom}{trackers}</body></html>",
    )


def _generate_menu(rng):
    stories_ = (
        f'<li class="m-item m-{rng.getrandbits(20):x}"><a href="/list/{rng.getrandbits(40):x}/"'
        f' data-track="menu-{index}"><span>{rng.choice(_SECTIONS)}{rng.choice(_FORMATS)}</span>'
        "</a></li>\n"
        for index in range(rng.randrange(40, 55))
    )
    return f"<ul>{''.join(stories_)}</ul>"


def _generate_script(rng):
    calls = (
        f'slots.push({{id:"s{rng.getrandbits(48):x}",size:[300,{rng.randrange(50, 600)}],'
        f'html:"<div>広告</div>",when:function(w){{return w>{rng.randrange(999)}}}}});'
        for _ in range(30)
    )
    return f"<script>var slots=window.slots||[];{''.join(calls)}</script>\n"
