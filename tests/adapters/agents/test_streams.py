"""Reading the CLI's recorded streams: facts, endings and reports."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.agents.answers import report_in
from adapters.agents.claude.endings import from_result
from adapters.agents.claude.stream import FactReader
from automata.cli import cli
from events.values import Report
from tests.support.paths import CASES

STREAMS = CASES / "streams"
NOW = 1798873200.0


def analyze(*messages):
    lines = "\n".join(
        map(json.dumps, [{"type": "system", "subtype": "init", "cwd": "/w"}, *messages])
    )
    return json.loads(CliRunner().invoke(cli, ["analyze", "-"], input=lines).stdout)


def call(name, tool, **given):
    block = {"type": "tool_use", "id": name, "name": tool, "input": given}
    return {
        "type": "assistant",
        "message": {"content": [{"type": "text", "text": "MUSING"}, block]},
    }


def result(name, content="MUSING", *, error=False, at="2027-01-02T07:00:00Z"):
    block = {"type": "tool_result", "tool_use_id": name, "content": content, "is_error": error}
    return {"type": "user", "message": {"content": [block]}, "timestamp": at}


def test_the_analysis_holds_facts_and_an_error_belongs_to_the_call_with_its_id():
    assert analyze(
        call("1", "Read", file_path="/w/src/app/a.py"),
        call("2", "Write", file_path="/w/src/app/../b.py"),
        call("3", "Bash", command="cat test_a.py " + "x" * 200),
        call("4", "Edit", file_path="/w/docs/c.md"),
        result("2", [{"type": "text", "text": "No " * 200}], error=True),
        result("4"),
        result("3"),
        result("1", at="2027-01-02T07:03:00Z"),
    ) == {
        "tool_call_count": 4,
        "tool_distribution": {"Read": 1, "Write": 1, "Bash": 1, "Edit": 1},
        "files_read": ["src/app/a.py"],
        "files_written": ["docs/c.md"],
        "files_read_not_written": ["src/app/a.py"],
        "errors": [
            {"tool": "Write", "error": "No " * 100, "timestamp": "2027-01-02T07:00:00.000Z"}
        ],
        "error_count": 1,
        "tests_executed": False,
        "bash_commands": ["cat test_a.py " + "x" * 86],
        "duration_minutes": 3.0,
        "topic_areas": {"docs/c.md": 1, "src/app": 1},
    }


@pytest.mark.parametrize(
    ("error", "ran"),
    [
        ("Exit code 1\n1 failed", True),
        ("Exit code 127\nnot found", False),
        ("Denied by a hook", False),
    ],
)
def test_tests_count_as_executed_only_if_the_runner_started(error, ran):
    report = analyze(call("1", "Bash", command="cd a && pytest"), result("1", error, error=True))
    assert report["tests_executed"] is ran


@pytest.mark.parametrize("path", sorted(STREAMS.glob("[!c]*.jsonl")), ids=lambda path: path.stem)
def test_every_recorded_call_is_counted_once(path):
    messages = map(json.loads, path.read_text().splitlines())
    said = (m["message"]["content"] for m in messages if m["type"] == "assistant")
    calls = {block["id"] for blocks in said for block in blocks if block["type"] == "tool_use"}
    report = json.loads(CliRunner().invoke(cli, ["analyze", str(path)]).stdout)
    assert report["tool_call_count"] == len(calls)


@pytest.mark.parametrize(
    ("stream", "ending"),
    [
        ("coding", "completed"),
        ("permission_denied", "completed"),
        ("error_429_recovered", "completed"),
        ("error_401", "no_access"),
        ("error_credit_balance", "no_access"),
        ("error_429_exhausted", "overloaded"),
        ("error_529", "overloaded"),
        ("error_usage_limit", "limited"),
        ("error_prompt_too_long", "rejected"),
        ("max_budget", "stopped"),
        ("max_turns", "incomplete"),
    ],
)
def test_a_result_is_read_for_what_really_happened(stream, ending):
    messages = map(json.loads, (STREAMS / f"{stream}.jsonl").read_text().splitlines())
    (last,) = (message for message in messages if message["type"] == "result")
    assert from_result(last, "", {}, NOW).ending == ending


def test_a_monthly_limit_needs_the_owner_and_is_not_waited_for():
    limit = {"is_error": True, "subtype": "success", "api_error_status": 429}
    said = limit | {"result": "You've hit your monthly spend limit"}
    assert from_result(said, "", {}, NOW).ending == "no_access"


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("All done.", Report(summary="All done.")),
        (
            'Stuck.\n```automata-report\n{"status": "blocked", "detail": "no key"}\n```\n',
            Report("blocked", "Stuck.", "no key"),
        ),
        ('```automata-report\n{"status": "question"}\n```\nThanks', Report("question", "Thanks")),
        ('{"status": "environment", "detail": "db"}', Report("environment", "", "db")),
        ('{"status": "passed"}', Report(summary='{"status": "passed"}')),
    ],
)
def test_a_report_is_read_from_the_last_message(text, report):
    assert report_in(text) == report


KEYS = ["type", "message", "content", "id", "input", "timestamp", "rate_limit_info", "command"]
WORDS = ["assistant", "user", "tool_use", "tool_result", "rate_limit_event", "Bash", ""]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(WORDS), st.dictionaries(st.sampled_from(KEYS), JSON), st.text())
def test_no_message_of_any_shape_breaks_the_readers(kind, message, text):
    assert all(fact.type for fact in FactReader("M-001").read(message | {"type": kind}))
    assert report_in(f"{text}```automata-report\n{text}").status == "done"
