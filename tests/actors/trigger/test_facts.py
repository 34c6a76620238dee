"""The reviewer's record holds what was seen, claims nothing else, and has no prose."""

import json
import random

import pytest

from actors.trigger.facts import facts_of
from adapters.agents.claude.stream import FactReader
from adapters.agents.messages import CallFacts
from events.check_results import FullResult
from events.owner import MissionQueued
from events.settings import Settings
from events.turns import ContextCompacted
from projections import analysis
from projections.mission import Mission
from tests.support.paths import CASES
from toolkit.shell.activity import hides_failures, outline, reading_in


@pytest.fixture
def record(tmp_path):
    """The facts after some commands, each of which succeeds unless its error and code are given."""
    for name in ("a.py", "src/a.py", "src/b.py", "src/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def after(*commands, **settings):
        reader, seen = CallFacts("M-001", str(tmp_path), str(tmp_path)), analysis.Analysis()
        for number, given in enumerate(commands):
            command, *ending = (given, None, 0) if isinstance(given, str) else given
            analysis.fold(seen, reader.called(str(number), "Bash", {"command": command}))
            analysis.fold(seen, reader.finished(str(number), *ending))
        settings = Settings(**{"test": "./verify.sh all", **settings})
        mission = Mission("M-001", MissionQueued("M-001", "Goal", settings), settings)
        return list(facts_of(mission, FullResult(exit_code=0), seen))

    return after


@pytest.mark.parametrize(
    ("commands", "read"),
    [
        (["cat a.py missing.py | head -n 5"], ["a.py"]),
        (["ls\nsed -n 1,40p src/b.py"], ["src/b.py"]),
        (["cd src && tail a.py"], ["src/a.py"]),
        (["bash -lc 'nl -ba src/*.py'"], ["src/a.py", "src/b.py"]),
        (["grep -n a.py src/c.txt"], ["src/c.txt"]),
        (["cd src", "cat b.py a.py"], ["src/b.py"]),
        (["sed -i s/x/y/ a.py", "cat > a.py <<E\ncat src/b.py\nE", "echo cat a.py"], []),
        ([("cat a.py", "Denied", None)], []),
    ],
)
def test_reads_through_the_shell_count(record, commands, read):
    assert [fact.split()[-1] for fact in record(*commands) if fact.startswith("read ")] == read


@pytest.mark.parametrize(
    "command",
    [
        "cd . && timeout 60 bash verify.sh all 2>&1 | tail",
        "uv run python -m pytest -q",
        f"cat > big.py <<'E'\n{'x = 1' * 1000}\nE\n./verify.sh all",
    ],
    ids=["wrapped", "runner", "after a long document"],
)
def test_a_run_of_the_check_counts_whatever_it_is_called(record, command):
    assert "it called the check or a test runner in 2 commands" in record(command, command, "ls")


def test_an_append_shows_as_one_and_a_withheld_document_is_marked():
    assert (
        outline("cat >> a.py <<E\nx\nE\npython - <<E\ny\nE") == "cat >> a.py < ... ; python - < ..."
    )


def test_what_is_not_known_is_not_denied(record):
    assert not {"never", "0"} & set(" ".join(record("./mine.sh")[1:]).split())
    assert "is not known" in record(agent="command")[-1]


@pytest.mark.parametrize(
    ("command", "hides"),
    [
        ("pip install x 2>&1 | tail -3", True),
        ("make || true", True),
        ("make\nls", True),
        ("(make; ls)", True),
        ("bash -c 'make | tee log'", True),
        ("make &", True),
        ("cd a; make && ls\n", False),
        ("grep 'a|b' c", False),
    ],
)
def test_a_success_that_may_hide_a_failure_says_so(record, command, hides):
    assert ("would not show" in record(command)[-1]) is hides


@pytest.mark.parametrize(
    "command",
    [
        "# MUSING here\nmake # MUSING",
        "cat > notes.md <<'E'\nMUSING\nE\nmake",
        "echo MUSING; if true; then printf MUSING; fi; make",
        "git commit -am 'MUSING here' && git tag --message='MUSING here' v1 && make",
        "python -c 'x = 1\n# MUSING' && WHY='MUSING here' make",
        "bash -lc 'echo MUSING; make'",
        'git commit -m "$(cat <<E\nMUSING\nE\n)"; make',
    ],
)
def test_every_line_of_a_command_shows_and_none_of_its_prose(record, command):
    fact = record((command, "Exit code 2\nMUSING\nmake: no rule", 2))[-1]
    assert "MUSING" not in fact
    assert "make" in fact.split("`")[1]
    assert fact.endswith("failed: Exit code 2 make: no rule")


def test_the_last_commands_of_a_long_session_are_kept(record):
    facts = record(*(f"make step{number}" for number in range(100)))
    assert facts[-1] == "ran `make step99`"
    assert "60 more of that kind are left out here" in facts


def test_no_text_breaks_the_readers_of_commands(record):
    chance = random.Random(3)
    pieces = [*"'\"`()|&;\n\\#*\0 ", "$(", "<<E", " cat ", "cd ", "sh -c ", "x" * 300, "**", "/"]
    for _ in range(300):
        command = "".join(chance.choices(pieces, k=chance.randrange(14)))
        assert isinstance(hides_failures(outline(command)), bool)
        assert all(reading_in(command).paths)
        assert record(command)


@pytest.mark.parametrize(
    ("stream", "tokens"),
    [("auto_compact", [990_020]), ("prompt_too_long_compacted", [120]), ("coding", [])],
)
def test_a_compaction_is_read_from_the_real_stream(stream, tokens):
    reader, lines = FactReader("M-001"), (CASES / f"streams/{stream}.jsonl").read_text()
    facts = (fact for line in lines.splitlines() for fact in reader.read(json.loads(line)))
    assert [fact.tokens for fact in facts if isinstance(fact, ContextCompacted)] == tokens
