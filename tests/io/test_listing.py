from backnumber.io.filesystem import files
from backnumber.io.filesystem.listing import ABSENT, get_fingerprints, list_tree


def write_file(root, name, data=b"x"):
    files.write_file(f"{root}/{name}", data, f"{root}/.scratch")


def test_list_tree_glob_characters_in_names_are_literal(storage_root):
    write_file(storage_root, "in[1]/p[1]*.jpg", b"page")
    assert list(list_tree(f"{storage_root}/in[1]")) == ["p[1]*.jpg"]
    assert files.read_file(f"{storage_root}/in[1]/p[1]*.jpg") == b"page"


def test_get_fingerprints_rewritten_file_changes_fingerprint(storage_root):
    write_file(storage_root, "in/a.jpg", b"one")
    old_fingerprint = list_tree(f"{storage_root}/in")["a.jpg"]
    write_file(storage_root, "in/a.jpg", b"other")
    fingerprints = get_fingerprints([f"{storage_root}/in/a.jpg", f"{storage_root}/in/b.jpg"])
    assert list(fingerprints.values()) == [list_tree(f"{storage_root}/in")["a.jpg"], ABSENT]
    assert old_fingerprint not in fingerprints.values()


def test_list_tree_nested_store_and_hidden_directory_are_excluded(storage_root):
    for name in (
        "a.jpg",
        "out/backnumber.json",
        "out/site/1900.png",
        ".Trash/b.jpg",
        "outer/c.jpg",
    ):
        write_file(storage_root, f"in/{name}")
    write_file(storage_root, "index/d.jpg")
    assert sorted(list_tree(f"{storage_root}/in")) == ["a.jpg", "outer/c.jpg"]


def test_list_tree_linked_directories_are_followed_once(tmp_path):
    write_file(tmp_path, "elsewhere/a.jpg")
    (tmp_path / "in").mkdir()
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert list(list_tree(str(tmp_path / "in"))) == ["linked/a.jpg"]
