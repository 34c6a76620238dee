import json
import os
from textwrap import indent

import pytest
import yaml

from toolkit.subagent_reports.report_gate import MISSING, ReportGate

REPORT = """\
report-header:
  bottom-line: |
    Fixed. Try:
    ```
    make
    ```
  decision-needed: None

confidence: {value: High}
risks: []
evidence:
- {command: pytest, exit-code: 0}
"""
BAD_REPORT = REPORT.replace("High", "Total")


@pytest.fixture
def gate(automata, project):
    automata("agents", "generate")
    return ReportGate(project)


def stop(message, **fields):
    subagent = {"session_id": "s", "agent_id": "a1", "agent_type": "debugger"}
    return subagent | {"last_assistant_message": message} | fields


def test_a_report_is_found_however_the_message_wraps_it(gate):
    wrappings = [
        lambda report: report,
        lambda report: f"Findings:\n\n{report}\nThat is all: goodbye.",
        lambda report: f"Findings:\n```yaml\n{report}```\nBye.".replace("\n", "\r\n"),
        lambda report: f"```py\nx = 1\n```\n~~~\n---\n{report}~~~\n```yaml\nport: 1\n```",
        lambda report: "1. The report:\n" + indent(f"```yml\n{report}```", "   "),
        lambda report: f"First try:\n```\nreport-header: 1\n```\nNow:\n```\n{report}",
        lambda report: json.dumps(yaml.safe_load(report), indent=1),
    ]
    for wrap in wrappings:
        assert gate.faults(stop(wrap(REPORT)), None) == []
        assert gate.faults(stop(wrap(BAD_REPORT)), None) == [
            "confidence.value: must be High, Medium or Low; found 'Total'"
        ]


def test_a_report_is_found_in_a_file_that_the_message_names(gate, project):
    (project / "ci.yml").write_text("on: push\n")
    messages = ["Changed ci.yml; see r.yaml.", "[it](r.yaml)", f"Report: {project}/r.yaml"]
    for text, faults in ((REPORT, 0), (BAD_REPORT, 1)):
        (project / "r.yaml").write_text(text)
        for message in messages:
            found = gate.faults(stop(message), None)
            assert [": confidence.value" in fault for fault in found] == [True] * faults


def test_a_named_file_that_is_no_report_is_explained(gate, project, home):
    (project / "ci.yml").write_text("on: push\n")
    (home / "r.yaml").write_text(REPORT)
    assert gate.faults(stop("See ci.yml and ../home/r.yaml"), None) == [
        MISSING,
        "'ci.yml' is no report: it has no report-header",
        "'../home/r.yaml' is no report: not a file in the workspace",
    ]


def test_inside_a_mission_a_claimed_command_is_held_against_the_log(gate):
    assert gate.objection(stop(REPORT), [("cd x && pytest", 0)]) is None
    assert "last exited with 1" in gate.objection(stop(REPORT), [("pytest", 1)])
    assert "not in the mission's log" in gate.objection(stop(REPORT), [])


def test_each_subagent_is_sent_back_three_times_at_most(gate):
    sent_back = [bool(gate.objection(stop("Done."), None)) for _ in range(5)]
    assert sent_back == [True, True, True, False, False]
    assert MISSING in gate.objection(stop("Done.", agent_id="a2"), None)


def test_other_subagents_are_left_alone(gate, project):
    (project / ".claude/agents/debugger.md").write_text("---\nname: debugger\n---\nMine.\n")
    for name in ("debugger", "Explore", "", None, "../agents/architect"):
        assert gate.objection(stop("Done.", agent_type=name), None) is None


def test_a_generated_subagent_stays_checked_when_edited_or_kept_in_the_users_folder(
    automata, project, home
):
    automata("agents", "generate", "--out", str(home / ".claude/agents/team"))
    path = home / ".claude/agents/team/debugger.md"
    path.write_text(path.read_text().replace("inherit", "haiku"))
    assert ReportGate(project).faults(stop("Done."), None) == [MISSING]


def test_a_session_in_a_subfolder_has_its_subagents_checked_and_cites_from_there(automata, project):
    folder = project / "packages/api"
    automata("agents", "generate", "--out", str(folder / ".claude/agents"))
    (folder / "api.py").touch()
    gate = ReportGate(project)
    assert gate.faults(stop("Done.", cwd=str(folder)), None) == [MISSING]
    for name in ("api.py", "packages/api/api.py"):
        report = f"{REPORT}- {{source-uri: {name}, grade: E3}}"
        assert gate.faults(stop(report, cwd=str(folder)), None) == []


def test_the_subagents_at_the_top_of_the_repository_are_checked_in_its_subfolders(gate, project):
    (project / "api").mkdir()
    (project / ".git").mkdir()
    assert ReportGate(project / "api").faults(stop("Done."), None) == []
    (project / ".git/HEAD").write_text("ref: refs/heads/main\n")
    assert ReportGate(project / "api").faults(stop("Done."), None) == [MISSING]


def hook(automata, message, **fields):
    return automata("hook", "subagent-stop", stdin=json.dumps(stop(message, **fields)))


def test_the_hook_keeps_its_bound_between_calls_and_then_tells_the_user(gate, automata):
    results = [hook(automata, "Done.") for _ in range(4)]
    assert [result.exit_code for result in results] == [2, 2, 2, 0]
    assert MISSING in results[0].stderr
    assert "without a valid report" in json.loads(results[3].stdout)["systemMessage"]
    accepted = hook(automata, REPORT, agent_id="a2")
    assert (accepted.exit_code, accepted.output) == (0, "")


def test_the_hook_sends_back_once_if_it_has_nowhere_to_count(gate, automata, monkeypatch):
    monkeypatch.setenv("AUTOMATA_HOME", os.devnull)
    codes = [hook(automata, "Done.", stop_hook_active=again).exit_code for again in (False, True)]
    assert codes == [2, 0]


def test_the_hook_prefers_the_project_variable_to_the_payloads_folder(
    gate, automata, project, home, monkeypatch
):
    assert hook(automata, "Done.", cwd=str(home)).exit_code == 0
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert hook(automata, "Done.", cwd=str(home)).exit_code == 2


def test_the_hook_stands_down_in_a_session_that_the_runner_guards(gate, automata, monkeypatch):
    monkeypatch.setenv("AUTOMATA_GUARDED", "1")
    assert hook(automata, "Done.").exit_code == 0


@pytest.mark.parametrize("stdin", ["", "{", "[]"])
def test_the_hook_refuses_input_that_is_no_payload(stdin, automata):
    result = automata("hook", "subagent-stop", stdin=stdin)
    assert result.exit_code == 2
    assert "SubagentStop hook's JSON" in result.stderr
