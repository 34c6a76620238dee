"""What an export and `gc` make of a mission with a branch of its own."""

import pytest

from actors.runtime.git.trees import open_root
from automata.export import packs
from toolkit.git.repository import Repository


@pytest.mark.slow
def test_an_export_holds_the_missions_commit_and_none_of_the_projects_history(team):
    team.project.commit({"old.txt": "Long gone\n"}, "Add")
    old = team.git("rev-parse", "HEAD:old.txt")
    team.git("rm", "--quiet", "old.txt")
    team.project.commit({}, "Remove")
    commit = team.do("Add a", "touch a", deliver="branch").delivery.landed.commit
    pack = packs.pack_checkpoints(team.site, open_root(team.site), team.state)

    team.git("init", "--quiet", str(folder := team.project.scratch / "other"))
    other = Repository.open(folder)
    packs.unpack_objects(other, pack)
    packs.restore_checkpoints(team.site, other, pack, replace=True)
    assert (other.read_object(old), commit in other.refs(team.site.refs).values()) == (None, False)
    other.run("fetch", "--quiet", str(team.project.root), "main:refs/heads/theirs")
    packs.restore_checkpoints(team.site, other, pack, replace=True)
    assert other.refs(team.site.refs) == pack.refs
