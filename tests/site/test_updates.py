from archives import run_cli
from backnumber import build_site, forget, search
from backnumber.site import addresses
from sites import DAY, NEXT_DAY, OLD_TITLE, PAPERS_ONLY_DAY, TITLE, write_stories


def stat_files(store):
    """Return each file's inode and mtime, so that rewriting the same content counts as a change."""
    return {
        str(path.relative_to(store / "site")): (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in store.glob("site/**/*.*")
    }


def list_changed_files(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def test_site_new_day_changes_only_its_files_neighbour_and_indexes(
    store_copy, run_align_job, cluster, tmp_path
):
    build_site(store_copy, scheduler=cluster.address)
    before, new_day = stat_files(store_copy), "2024-05-25"
    run_align_job(
        write_stories(tmp_path / "late.jsonl", [("n", new_day, "Zeppelin lands")]), out=store_copy
    )
    changed_files = list_changed_files(before, stat_files(store_copy))
    day_files = {addresses.get_day_url(new_day, suffix) for suffix in (".html", ".csv", ".js")}
    index_files = {
        "index.html",
        "search/index.html",
        "newscasts/index.html",
        "newscasts/review.html",
    }
    index_files |= {f"newscasts/2024/{name}" for name in ("index.html", "links.csv", "review.js")}
    index_files |= {name for name in changed_files if name.startswith("search/2024-05-")}
    assert changed_files - index_files == day_files | {addresses.get_day_url(NEXT_DAY)}
    assert search(store_copy, "zeppelin").to_pydict()["date"] == [new_day]


def test_build_site_rerun_changes_no_file(store, cluster):
    before = stat_files(store)
    build_site(store, scheduler=cluster.address)
    assert run_cli("site", store, "--scheduler", cluster.address).returncode == 0
    assert list_changed_files(before, stat_files(store)) == set()


def test_build_site_after_deletion_restores_files(store_copy, cluster):
    before = {name: (store_copy / "site" / name).read_bytes() for name in stat_files(store_copy)}
    (store_copy / "site").rename(store_copy.parent / "gone")
    build_site(store_copy, scheduler=cluster.address)
    assert {
        name: (store_copy / "site" / name).read_bytes() for name in stat_files(store_copy)
    } == before


def test_forget_papers_removes_their_pages_and_search_results(store, store_copy, cluster):
    assert search(store_copy, "москва")
    forget(store_copy, store.parent / "press", scheduler=cluster.address)
    remaining_files = stat_files(store_copy)
    assert addresses.get_day_url(DAY) in remaining_files
    assert [name for name in remaining_files if "-papers" in name or PAPERS_ONLY_DAY in name] == []
    assert not search(store_copy, "москва")
    assert set(search(store_copy, "ferry").to_pydict()["kind"]) == {"story", "overview"}
    assert [
        name
        for name in remaining_files
        if b"Two ferries" in (store_copy / "site" / name).read_bytes()
    ] == []


def test_forget_title_removes_its_pages_and_keeps_user_files(store, store_copy, cluster):
    user_files = [
        store_copy / "site" / name
        for name in ("CNAME", "about.html", "assets/logo.svg", "mine/a.html")
    ]
    for file in user_files:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    forget(store_copy, store.parent / "old", scheduler=cluster.address)
    directories = {
        name.rpartition("/")[0] for name in stat_files(store_copy) if name.endswith("/index.html")
    }
    assert {path for path in directories if path.startswith("layout/")} == {
        addresses.get_title_directory(TITLE)
    }
    assert not (store_copy / "site" / addresses.get_title_directory(OLD_TITLE)).exists()
    assert all(any(path.iterdir()) for path in store_copy.glob("site/**/"))
    assert [file.read_text() for file in user_files] == ["mine"] * len(user_files)
