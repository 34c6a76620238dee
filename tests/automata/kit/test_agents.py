import json
import re

import pytest
import yaml

from automata.kit.families import DEFAULT_FAMILIES, load_families

FAMILY = {
    "id": "OPS-01",
    "type": "Audit",
    "capability": 'Checks "quotes": colons, # and\n---\ntools: Write',
    "use-when": "asked",
    "exclusions": ["fixing"],
    "steps": ["Look."],
}


@pytest.fixture
def folder(project):
    return project / ".claude/agents"


def write_families(project, *families):
    text = yaml.safe_dump({"families": list(families)})
    (project / "capability-families.yaml").write_text(text, "utf-8-sig", newline="\r\n")


def generate(automata):
    outcome = json.loads(automata("agents", "generate", "--json").stdout)
    return {state: len(paths) for state, paths in outcome.items() if paths}


def parts(path):
    _, frontmatter, body = re.split(r"(?m)^---\n", path.read_text(), maxsplit=2)
    return yaml.safe_load(frontmatter), body


def test_the_defaults_make_26_subagents_with_the_least_tools_for_their_type(automata, folder):
    tools = {
        "engineering": "Read, Grep, Glob, Edit, Write, Bash",
        "audit": "Read, Grep, Glob, Bash",
        "executive": "Read, Grep, Glob, Write",
        "orchestrator": "Read, Grep, Glob, Write, Edit",
    }
    assert generate(automata) == {"written": 26}
    for family in load_families(DEFAULT_FAMILIES):
        frontmatter, body = parts(folder / f"{family.id}.md")
        description = frontmatter.pop("description")
        assert frontmatter == {"name": family.id, "model": "inherit", "tools": tools[family.type]}
        assert re.fullmatch(r".+\. Use PROACTIVELY when .+\. Do NOT use for .+\.", description)
        assert re.findall(r"(?m)^## (.+)", body) == [
            "When invoked",
            "Report contract",
            "Exclusions",
        ]
        assert all(text in body for text in (*family.steps, *family.exclusions))
        assert ("1. Do nothing before your plan is signed off" in body) == (family.tier == "heavy")


def test_the_default_families_share_no_step_and_refer_only_to_each_other():
    families = load_families(DEFAULT_FAMILIES)
    steps = [step for family in families for step in family.steps]
    assert len(set(steps)) == len(steps) >= 4 * 26
    for family in families:
        others = {other.id for other in families} - {family.id}
        assert set(re.findall(r"\((.+?)\)", " ".join(family.exclusions))) <= others


def test_a_workspaces_families_replace_the_defaults_and_their_text_stays_text(
    automata, project, folder
):
    generate(automata)
    write_families(project, FAMILY)
    assert generate(automata) == {"written": 1, "removed": 26}
    frontmatter, _ = parts(folder / "ops-01.md")
    assert frontmatter["tools"] == "Read, Grep, Glob, Bash"
    assert frontmatter["description"].startswith('Checks "quotes": colons, # and --- tools: Write.')


def test_the_printed_defaults_generate_the_same_subagents(automata, project):
    generate(automata)
    (project / "capability-families.yaml").write_text(automata("agents", "defaults").stdout)
    assert generate(automata) == {"unchanged": 26}


def test_an_untouched_file_follows_its_family_even_after_git_changed_its_line_ends(
    automata, project, folder
):
    write_families(project, FAMILY)
    generate(automata)
    path = folder / "ops-01.md"
    path.write_text(path.read_text(), newline="\r\n")
    assert generate(automata) == {"unchanged": 1}
    write_families(project, FAMILY | {"steps": ["Look again."]})
    assert generate(automata) == {"written": 1}
    assert "Look again." in path.read_text()


def test_nothing_that_a_person_wrote_or_edited_is_overwritten_or_removed(automata, project, folder):
    generate(automata)
    (folder / "refactorer.md").unlink()
    theirs = {
        "debugger.md": (folder / "debugger.md").read_bytes().replace(b"inherit", b"haiku"),
        "architect.md": (folder / "architect.md").read_bytes() + b"And be brief.\n",
        "docs-writer.md": "Mine, é".encode("latin-1"),
        "test-writer.md": b"",
        "tidy.md": b"---\nname: refactorer\n---\nMine.\n",
    }
    for name, content in theirs.items():
        (folder / name).write_bytes(content)
    assert generate(automata) == {"unchanged": 21, "kept": 5}
    write_families(project, FAMILY)
    assert generate(automata) == {"written": 1, "removed": 21}
    assert {name: (folder / name).read_bytes() for name in theirs} == theirs


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"teir": "heavy"}, "unknown key 'teir' (did you mean tier?)"),
        ({"type": "wizard"}, "type: must be one of engineering, audit"),
        ({"tier": "huge"}, "tier: must be standard or heavy; found 'huge'"),
        ({"id": "../up"}, "id: must be up to 64"),
        ({"id": "ops-01"}, "'ops-01' is used 2 times"),
        ({"steps": []}, "family 2 ('second'): steps: must be a list of at least one text"),
        ({"steps": [{"Look": "closely"}]}, "steps[0]: must be text (quote it if it has a colon)"),
        ({"capability": " ", "use-when": None}, "use-when: must be text that is not empty"),
    ],
)
def test_a_faulty_family_is_named_and_nothing_is_written(change, cause, automata, project, folder):
    write_families(project, FAMILY, FAMILY | {"id": "second"} | change)
    result = automata("agents", "generate")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not folder.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("families: []", "lists no family"),
        ("families:\n# - id: a", "delete the file to use the default ones"),
        ("", "lists no family"),
        ("familes: [a]", "is 'familes' a misspelling"),
        ("families: {id: a}", "families: must be a list"),
        ("- id: a", "must start with `families:`"),
    ],
)
def test_a_file_with_no_list_of_families_says_why_and_removes_nothing(
    text, cause, automata, project, folder
):
    write_families(project, FAMILY)
    generate(automata)
    (project / "capability-families.yaml").write_text(text)
    result = automata("agents", "generate")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert [path.name for path in folder.iterdir()] == ["ops-01.md"]
