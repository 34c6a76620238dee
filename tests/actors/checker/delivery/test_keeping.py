"""What an export and `gc` make of a mission with a branch of its own."""

from types import SimpleNamespace

import pytest

from actors.runtime.git.trees import open_root
from automata.export import packs
from automata.operations.gc import collect_garbage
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


@pytest.mark.slow
def test_a_branch_can_be_revised_after_gc(team, monkeypatch):
    mission = team.do("Add a", "touch a", deliver="branch", test="python -S -m unittest -k zero")
    view = SimpleNamespace(sync=lambda: team.state)
    monkeypatch.setattr(type(team.site), "view", lambda _: view)
    opened = SimpleNamespace(site=team.site, fleet_is_up=lambda: False)
    collect_garbage(opened, -1, dry_run=False)
    team.git("gc", "--quiet", "--prune=now")
    team.revise(mission, "touch b")
    assert team.files(mission.delivery.landed.commit) == {"a", "b"}
