"""`mission add --from`, as a user runs it."""

import json

from tests.support.project import UNITTEST


def add(project, file, *flags):
    return project.json("mission", "add", "--from", project.root / file, "--test", UNITTEST, *flags)


def queued(project):
    return {each["mission"]: each for each in project.json("status")["missions"]}


def test_a_checklist_is_previewed_then_queued_and_later_adds_only_what_is_new(project):
    project.write({"TODO.md": "# Backlog\n- [ ] Add sub\n  - of floats\n- [ ] Add mul\n"})
    preview = add(project, "TODO.md", "--dry-run", "--budget-usd", "2")
    assert (preview["max_cost_usd"], len(preview["missions"]), queued(project)) == (4, 2, {})

    assert add(project, "TODO.md")["missions"][0]["goal"] == "Add sub\n\n- of floats"

    (project.root / "TODO.md").unlink()
    project.write({"NEXT.md": "- [ ] Add div\n- [ ] add  MUL\n- [x] Add sub\n"})
    again = add(project, "NEXT.md")
    assert [each["title"] for each in again["missions"]] == ["Add div"]
    assert again["already_queued"] == ["M-002"]


def test_a_new_story_waits_for_one_that_was_queued_before_but_not_for_a_finished_one(project):
    stories = [
        {"id": "A", "title": "Plan", "passes": True},
        {"id": "B", "title": "Store", "priority": 2, "acceptanceCriteria": ["It is saved"]},
        {"id": "C", "title": "Show", "priority": 1, "dependsOn": ["A", "B"]},
    ]
    for count in (2, 3):
        project.write({"prd.json": json.dumps({"userStories": stories[:count]})})
        add(project, "prd.json")
    store, show = queued(project).values()
    assert (store["criteria"], show["depends_on"]) == (["It is saved"], ["M-001"])
    assert show["priority"] > store["priority"]
