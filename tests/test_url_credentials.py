"""Credentials in the URLs of inputs reach no file of a store."""

import json
from dataclasses import replace

import pyarrow as pa

from archives import find_in_store
from backnumber import build_site
from backnumber.align.algorithms.linking import refers_to_article
from backnumber.align.schemas import GATHER_DAYS
from backnumber.store import Store
from fuzz import seeds
from overviews import write_rows
from searx_mock import searxng

TEXT = "Kelderay was settled by monks in the tenth century."


def test_align_urls_with_credentials_are_redacted_and_match_corrections(run_align_job, tmp_path):
    url = "https://user:SECRET@post.invalid/a?id={}&token=SECRET"
    (papers := tmp_path / "papers").mkdir()
    records = [seeds.WARC.replace("http://post.example/a", url.format(index)) for index in (1, 2)]
    (papers / "a.warc").write_text("\r\n\r\n".join(records))
    (papers / "b.html").write_text(seeds.PAGE.replace("04/flood", "04/flood?api_key=SECRET"))
    (papers / "c.csv").write_text(f"id,date,headline,url\n{url.format(3)},1998-03-04,Fire,{url}\n")
    (newscasts := tmp_path / "news.csv").write_text("id,date,title\ns,1998-03-04,Rain\n")
    (corrections := tmp_path / "fix.csv").write_text(f"story_id,article_id\ns,{url.format(2)}\n")
    result = run_align_job(newscasts, papers, tmp_path / "store", corrections=corrections)
    assert len(result.articles) == 4
    assert result.links["article_id"].to_pylist() == ["https://post.invalid/a?id=2"]
    assert find_in_store(tmp_path / "store", "SECRET") == []


def test_stored_correction_with_credentials_applies_and_is_not_published(
    run_align_job, cluster, tmp_path
):
    public_id, root = "https://post.invalid/a", tmp_path / "store"
    (papers := tmp_path / "a.csv").write_text(f"id,date,headline\n{public_id},1998-03-04,Fire\n")
    (newscasts := tmp_path / "news.csv").write_text("id,date,title\ns,1998-03-04,Rain\n")
    (corrections := tmp_path / "fix.csv").write_text(f"story_id,article_id\ns,{public_id}\n")
    (article,) = run_align_job(
        newscasts, papers, root, corrections=corrections
    ).articles.to_pylist()
    store = Store(str(root))
    entry = store.manifest.get(GATHER_DAYS, "corrections", "")
    table = store.objects.get_table(entry.objects["rows"])
    correction = table.to_pylist()[0] | {"article_id": f"{public_id}?token=SECRET"}
    objects = {"rows": store.objects.put_table(pa.Table.from_pylist([correction], table.schema))}
    store.commit(lambda _: GATHER_DAYS.assign(replace(entry, objects=objects), "corrections", ""))
    build_site(root, scheduler=cluster.address)
    assert refers_to_article(correction, article)
    assert f'"{public_id}"' in (root / "site/newscasts/verdicts.js").read_text()
    assert find_in_store(root / "site", "SECRET") == []


def test_write_overviews_fetches_signed_result_without_storing_it(run_write_job, tmp_path):
    url = "https://post.invalid/a?token=SECRET"
    sources = write_rows(tmp_path / "sources.jsonl", [{"id": url, "url": url, "text": TEXT}])
    (template := tmp_path / "template.txt").write_text("History: century")
    with searxng({"page": f"<p>{TEXT}</p>"}) as mock:
        response_body = json.dumps(
            {"results": [{"url": f"{mock.address}/page?sig=SECRET"}]}
        ).encode()
        mock.scripted = {"/search": [(200, {}, response_body)] * 9, "/page": [(503, {}, b"")]}
        options = {"template": template, "searxng": mock.address, "retry_unreadable": True}
        for _ in range(2):
            result = run_write_job(["Kelderay"], sources, tmp_path / "store", **options)
    assert mock.requests.count("/page?sig=SECRET") == 2
    expected = {"https://post.invalid/a", f"{mock.address}/page"}
    assert set(result.table("sources")["id"].to_pylist()) == expected
    assert find_in_store(tmp_path / "store", "SECRET") == []
