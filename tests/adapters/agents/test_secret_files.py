"""The lines of a secret file reach no model, though no call names that file."""

import json

import pytest

from adapters.agents.claude.searches import without_secret_lines
from tests.support.project import BARE, FIX
from tests.support.script import always, bash, judgement, verifier, when

HIDDEN = "dummy-content"


def grep(**given):
    return {"tool": "Grep", "input": {"pattern": "WORD", "output_mode": "content", **given}}


def test_a_search_or_a_diff_shows_no_secret_file_to_a_worker_a_subagent_or_a_verifier(project):
    policy = '[secret-read]\ndeny_paths = ["private"]\nallow_paths = ["fixtures/test.key"]\n'
    secret = f"BEFORE={HIDDEN}\nWORD={HIDDEN}\n"
    project.commit(
        dict.fromkeys(("keys-1-a/server.pem", "private/notes.txt", ".env.test"), secret)
        | {".env.example": "WORD=example", "fixtures/test.key": "WORD=fixture"}
        | {".gitignore": ".env.local\n", ".automata/policy.toml": policy}
    )
    project.write({".env": secret, ".env.local": secret})
    searches = {"tools": [grep(), grep(glob="*"), grep(**{"-C": 1, "-n": False})]}
    delegate = {"tool": "Agent", "input": {"description": "d", "prompt": "subtask"}}
    edit = bash(f"{FIX}; echo MORE=1 >> .env.test; cd fixtures")
    project.model(
        verifier(searches, judgement(True)),
        when("subtask", searches),
        always(searches, delegate, edit, grep(path="..")),
    )
    project.run(*BARE, "--verify-spec")
    requests = project.requests()
    assert HIDDEN not in json.dumps(requests)
    results = [request["last"] for request in requests if "guard left out" in request["last"]]
    assert len(results) == 4
    assert all("WORD=example" in found and "WORD=fixture" in found for found in results)
    assert ".env.test changed, and is not shown" in requests[-1]["first"]
    assert "+    return a + b" in requests[-1]["first"]


@pytest.mark.slow
def test_a_read_only_role_may_search_any_odd_name_in_its_copy_and_nothing_outside(project):
    (project.root / "loop").symlink_to("loop")
    project.commit({"app/[...slug]/page.tsx": "WORD=route"})
    looks = [
        grep(glob="app/*...slug*/*"),
        grep(path="loop"),
        grep(glob="{..,a}/*"),
        grep(path=".."),
    ]
    project.model(verifier(*looks, judgement(True)), always(bash(FIX)))
    project.run(*BARE, "--verify-spec")
    results = [request["last"] for request in project.requests()[-4:]]
    assert "WORD=route" in results[0]
    assert ["may only read files inside" in found for found in results[2:]] == [True, True]


@pytest.mark.parametrize(
    ("asked", "line", "shown"),
    [
        ({}, ".env:1:x", False),
        ({}, ".env-1-x", False),
        ({}, ".env-sample:1:x", True),
        ({}, "a.txt:1:.env:1:x", True),
        ({}, "a.txt:1:" + "-1-" * 200, True),
        ({}, "gone.txt:1:x", False),
        ({"-n": False}, ".env-x", False),
        ({"-n": False}, "a.txt:x", True),
        ({"path": "a.txt"}, "1:x", True),
        ({}, "--", True),
    ],
)
def test_a_line_is_shown_only_if_it_is_from_a_file_that_may_be_read(asked, line, shown, tmp_path):
    for name in (".env", ".env-sample", "a.txt"):
        (tmp_path / name).touch()
    found = {"mode": "content", "content": line}
    hook = {"cwd": str(tmp_path), "tool_input": asked, "tool_response": found}
    response = without_secret_lines(hook, lambda path: path.name != ".env") or found
    assert (line in response["content"].split("\n")) == shown
