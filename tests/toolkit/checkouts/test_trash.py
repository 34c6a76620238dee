from tests.support.project import wait_for
from toolkit.checkouts.trash import PREFIX, throw_away


def test_it_goes_with_what_a_crash_left_and_nothing_that_it_links_to(tmp_path):
    cache, trees = tmp_path / "cache", tmp_path / "trees"
    for folder in (cache, trees / "one/read-only", trees / "two", trees / f"{PREFIX}old/inner"):
        folder.mkdir(parents=True)
    (cache / "module").touch(0o444)
    (trees / "one/read-only/module").hardlink_to(cache / "module")
    (trees / "one/link").symlink_to(cache)
    (trees / "one/read-only").chmod(0o555)

    throw_away(trees / "one")

    assert not (trees / "one").exists()
    wait_for(lambda: list(trees.iterdir()) == [trees / "two"])
    assert (cache / "module").stat().st_mode & 0o777 == 0o444
