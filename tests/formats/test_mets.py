import json

import pytest

from backnumber.errors import InputError
from backnumber.formats import mets
from backnumber.formats.mets import IssueMets, read_issue_mets

FRONT = '<div TYPE="np:page"><fptr FILEID="b"/><fptr FILEID="c"/></div>'
INNER = '<div TYPE="np:page"><fptr FILEID="a"/></div>'


def build_mets(pages, date="1921-03-04", extra="", doctype=""):
    files = "".join(
        f'<file ID="{key}"><FLocat x:href="./{name}"/></file>'
        for key, name in (("a", "0007.jp2"), ("b", "0009.jp2"), ("c", "0009.pdf"))
    )
    return f"""{doctype}<mets xmlns="http://www.loc.gov/METS/" xmlns:m="http://www.loc.gov/mods/v3"
        xmlns:x="http://www.w3.org/1999/xlink">
      <dmdSec><m:mods>{extra}<m:identifier type="lccn">sn 00000001</m:identifier>
        <m:detail type="edition"><m:number>2</m:number></m:detail>
        <m:dateIssued>{date}</m:dateIssued></m:mods></dmdSec>
      <fileSec><fileGrp>{files}</fileGrp></fileSec>
      <structMap><div TYPE="np:issue">{pages}</div></structMap></mets>""".encode()


def test_read_issue_mets_with_sections_lists_pages_in_struct_map_order():
    issue = read_issue_mets(build_mets(f'{FRONT}<div TYPE="np:section">{INNER}</div>'))
    pages = [["0009.jp2", "0009.pdf"], ["0007.jp2"]]
    assert issue == IssueMets("sn00000001", "1921-03-04", "2", "", pages)
    assert IssueMets(**json.loads(json.dumps(issue._asdict()))) == issue


def test_read_issue_mets_with_missing_page_preserves_indices():
    assert read_issue_mets(build_mets('<div TYPE="np:page"/>' + INNER)).pages == [[], ["0007.jp2"]]
    starts_at_two = "<m:extent><m:start>2</m:start></m:extent>"
    assert read_issue_mets(build_mets(INNER, extra=starts_at_two)).pages == [[], ["0007.jp2"]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (build_mets(FRONT)[:300], "not well-formed"),
        (b"<alto/>", "not METS"),
        (build_mets(""), "no pages"),
        (build_mets(FRONT, date="1921-02-30"), "dateIssued"),
    ],
)
def test_read_issue_mets_with_invalid_file_raises_with_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_issue_mets(data)


def test_read_issue_mets_with_entities_raises(tmp_path):
    (tmp_path / "date").write_text("1921-03-04")
    for value in ('"1921-03-04"', f'SYSTEM "{(tmp_path / "date").as_uri()}"'):
        data = build_mets(FRONT, date="&day;", doctype=f"<!DOCTYPE mets [<!ENTITY day {value}>]>")
        with pytest.raises(InputError, match="entities"):
            read_issue_mets(data)


def test_read_issue_mets_with_oversized_file_raises(monkeypatch):
    monkeypatch.setattr(mets, "MAX_METS_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        read_issue_mets(build_mets(FRONT))
