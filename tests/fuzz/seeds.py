"""Small, sound inputs from which fuzzing starts."""

import io
import json
import zipfile

from formats import news_files
from layout.readers import scan_files

DATES = [
    *("1921-03-04", "24.3.1921", "Friday, March 4th, 1921 7:00 pm", "大正10年3月4日", "19210304"),
    *("Spring 1921", "4 III 1921", "1998-03-04T19:00:00+09:00"),
]
MOMENTS = ["1998-03-04|19:00", "H10.3.4(水) 午後七時半|", "19980304T1900Z|1998-03-04 25:30 JST"]
PATHS = [
    "Herald/1921/03 March/04_ed-2_p003.jp2\nHerald/1921/03 March/Copy of 05 front (1).tif",
    "sn1/reel 0012/1921030401/0001.jp2\n朝日/大正10年/3月4日 夕刊 1面.jpg\nPost/Jan-Feb 1921.pdf",
]
PATTERNS = ["{title}/{day}.{month}.{year}_{page}.*\nA/4.3.1921_1.tif", "*{date}\nx/4 May 1921.png"]
LISTING = "path,date,title,page,edition\na/1.jpg,1921-03-04,Post,1,a\na/2.jpg,13/3/1921,,p. 2,\n"
SUBJECTS = 'name,other names\nIron,Fe|鉄\n"Tin, white",Sn\n'
VERDICTS = "story_id,article_id,date,verdict\ns1,a1,1998-03-04,confirmed\ns2,a2,1998-03-05,no\n"
ROBOTS = "/a/b.html\nUser-agent: *\nDisallow: /a/*.html$ # why\nAllow: /a/%62\n"
QUERY = 'café "the great flood" rivers 1,000 「洪水」 19:00'
CONFIG = 'out = "out"\nworkers = 2\n[layout]\nscans = "scans"\ndate-order = "dmy"\n'
TEMPLATES = [
    '[[section]]\nheading = "History"\nalso = ["Past"]\nkeywords = ["first"]\nwords = 90\n',
    "# Metals\n1. History: found, first\n- **Uses**\n",
]

_ROWS = [
    ["id", "date", "time", "title", "text"],
    ["1", "1998-03-04", "19:00", "Flood", "The river rose."],
    ["2", "13/3/1998", "7pm", "洪水", "川が、あふれた。"],
]
TABLES = {
    extension: news_files.saved(extension, _ROWS)
    for extension in (".csv", ".json", ".jsonl", ".csv.gz", ".xlsx", ".ods", ".parquet")
}

SHEETS = {
    extension: zipfile.ZipFile(io.BytesIO(TABLES[extension])).read(member)
    for extension, member in ((".xlsx", "xl/worksheets/sheet2.xml"), (".ods", "content.xml"))
}

CAPTIONS = [
    "1\n00:00:01,000 --> 00:00:03,000\n<i>ANN: The river rose today.</i>\n\n"
    "2\n00:01:04,000 --> 00:01:06,500\n（記者）川（かわ）が→\nあふれました。\n",
    "WEBVTT\n\nNOTE x\n\nc\n00:01.000 --> 00:03.000 line:0\n<v A>It <00:02.000>rose &amp; fell.\n",
    "[Script Info]\nScriptType: v4.00+\n\n[Events]\nFormat: Layer, Start, End, Style, Name, "
    "MarginL, MarginR, MarginV, Effect, Text\nDialogue: 0,0:00:01.00,0:00:03.00,Title,,0,0,0,,"
    "Flood\nDialogue: 0,0:00:03.00,0:00:05.00,Default,,0,0,0,,{\\b1}It rose\\Ntoday.\n",
]

ALTO = """<alto><Layout><Page WIDTH="900" HEIGHT="900" PHYSICAL_IMG_NR="1"><PrintSpace>
<TextBlock ID="h">
<TextLine><String CONTENT="GREAT FLOOD" HPOS="9" VPOS="9" WIDTH="200" HEIGHT="30"/></TextLine>
</TextBlock><TextBlock ID="t"><TextLine ID="l" WIDTH="200" HEIGHT="10">
<String ID="w" CONTENT="Rivers" HPOS="9" VPOS="40" WIDTH="90" HEIGHT="10"/>
<String CONTENT="over" SUBS_TYPE="HypPart1" SUBS_CONTENT="overflowed."/><HYP/>
</TextLine>
<TextLine><String CONTENT="flowed." SUBS_TYPE="HypPart2"/></TextLine>
<TextLine><String CONTENT="Boats sank." HPOS="9" VPOS="64" WIDTH="90" HEIGHT="10"/></TextLine>
</TextBlock></PrintSpace></Page></Layout></alto>"""
METS = """<mets xmlns:x="http://www.w3.org/1999/xlink" LABEL="Post, 1921-03-04"><dmdSec ID="d">
<titleInfo><title>Post</title></titleInfo><dateIssued>1921-03-04</dateIssued>
<identifier type="lccn">sn 1</identifier><extent><start>1</start></extent></dmdSec><fileSec>
<file ID="f"><FLocat x:href="./a.xml"/></file>
<file ID="i"><FLocat x:href="a.jp2"/></file>
</fileSec><structMap><div ID="a" TYPE="article" LABEL="Flood">
<div TYPE="title"><fptr><area FILEID="f" BEGIN="h"/></fptr></div>
</div></structMap><structMap><div TYPE="page"><fptr FILEID="f"/><fptr FILEID="i"/>
<div ID="b" TYPE="text"><fptr><area FILEID="f" BEGIN="w" END="t"/></fptr></div>
</div></structMap><structLink>
<smLink x:from="a" x:to="b"/>
</structLink></mets>"""

_SERVICE = {"id": "s/info.json", "type": "ImageService3", "profile": "level1"}
_BODY = {"id": "p.jpg", "width": 4000, "height": 6000, "service": [_SERVICE]}
_ISSUE = {"type": "Manifest", "label": {"en": ["Post"]}, "navDate": "1921-03-04T00:00:00Z"}
IIIF = [
    json.dumps(node, indent=1)
    for node in (
        {**_ISSUE, "items": [{"items": [{"items": [{"body": _BODY}]}]}]},
        {"@type": "sc:Manifest", "sequences": [{"canvases": [{"images": [{"resource": _BODY}]}]}]},
        {"type": "Collection", "next": "2.json", "items": [{"id": "m.json", **_ISSUE}]},
    )
]
IIIF_INFO = json.dumps(
    {**_BODY, "sizes": [{"width": 500}], "tiles": [{"width": 512, "scaleFactors": [1, 16]}]}
)

_IMAGE = scan_files.build_page(32, 40)
CODESTREAMS = [
    scan_files.encode_with_pillow(
        _IMAGE, "JPEG2000", no_jp2=bare, progression="RLCP", num_resolutions=3
    )
    for bare in (False, True)
]
TIFFS = [
    scan_files.encode_with_pillow(_IMAGE.convert("1"), "TIFF", compression="group4"),
    scan_files.encode_with_vips(_IMAGE, bigtiff=True, compression="deflate"),
]
PDFS = [
    scan_files.build_pdf(scan_files.build_pdf_image(_IMAGE, codec))
    for codec in ("DCTDecode", "CCITTFaxDecode", "FlateDecode")
]
TEXT_PDF = scan_files.build_pdf(
    content="BT /F 12 Tf 50 700 Td (The river rose. It fell.) Tj ET " * 4
)

_PROSE = "The river rose above its banks on Tuesday, and many of the town's streets were shut. "
PAGE = f"""<html lang="en"><head><meta charset="utf-8"><title>Great flood | Post</title>
<meta property="article:published_time" content="1998-03-04T19:00:00Z">
<link rel="canonical" href="https://post.example/1998/03/04/flood">
<script type="application/ld+json">{{"@type": "NewsArticle", "headline": "Great flood",
"datePublished": "1998-03-04", "publisher": {{"name": "Post"}}}}</script></head><body>
<nav><a href="/1998/03/04/">Home</a></nav><article><h1>Great flood</h1>
<time datetime="1998-03-04">March 4, 1998</time>
<figure><img src="a.jpg"><figcaption>A boat</figcaption></figure>
<p>{_PROSE}</p><h2>History</h2><ul><li>{_PROSE}<sup class="reference">[1]</sup></li></ul>
</article></body></html>"""
_RESPONSE = (
    "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
    f"{len(PAGE):x}\r\n{PAGE}\r\n0\r\n"
)
WARC = (
    "WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 1998-03-05T00:00:00Z\r\n"
    f"WARC-Target-URI: http://post.example/a\r\nContent-Length: {len(_RESPONSE)}\r\n\r\n{_RESPONSE}"
)
WIKITEXT = """'''Iron''' ({{lang|la|ferrum}}) is a [[metal|thing]].<ref name="a">x</ref>
== History ==
It is {{convert|3|to|5|km}} deep&nbsp;[http://a.example here]. <!-- c --> [[File:a|b]]
{| class="t"
| a
|}
* {{frac|1|2}} {{as of|1990}}
"""
MARKDOWN = """---
title: Iron
---
# Iron
A *metal*[^1] of [note](a).
## History {#h}
- Found<br>early ( ; ) [1].

[^1]: x
"""
EXPORT = (
    "<mediawiki><page><title>Iron</title><ns>0</ns><revision><text>== A ==\nB c.</text>"
    "</revision></page></mediawiki>"
)
JSON_EXAMPLE = '{"title": "Iron", "lead": "A.", "sections": [{"heading": "Uses", "text": "B."}]}\n'
