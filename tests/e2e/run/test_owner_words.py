"""The owner's words through the command line and the terminal, to the real CLI's requests."""

import json
import os

import pytest

from tests.e2e.run.test_loop import plan
from tests.prompts.rig import Turn
from tests.support.played import played, ruling
from tests.support.project import BARE, CALC, FIX, PYTEST, UNITTEST, wait_for
from tests.support.script import always, bash, report, say, when


def gate(project, name):
    """A command that says that it has begun, and goes on once it is let through."""
    reached, opened = project.scratch / f"{name}-reached", project.scratch / f"{name}-opened"
    return f"touch {reached}; until [ -e {opened} ]; do sleep 0.05; done", reached, opened


def test_every_message_reaches_the_model_however_long_or_late_and_across_a_handoff(project):
    working, at_work, go_on = gate(project, "work")
    checking, in_check, finish = gate(project, "check")
    project.model(when("You take over", bash(FIX)), always(bash(working), say("Not yet.")))
    project.env["AUTOMATA_HANDOFF_ROUNDS"] = "1"
    test = f"if grep -q 'a + b' calc.py; then {checking}; fi; {UNITTEST}"
    run = project.spawn(*project.run_arguments(*BARE, "--max-loops", "2", test=test))
    wait_for(at_work.exists)
    notes = [f"note {number}: {'so ' * 400}end {number}." for number in range(12)]
    for steer in [project.spawn("steer", "M-001", note) for note in notes]:
        assert steer.wait(60) == 0
    go_on.touch()
    wait_for(in_check.exists)
    assert "will hear it" in project.automata("steer", "M-001", "Mind the tax").stdout
    finish.touch()
    assert run.wait(60) == 0, run.log.read_text()

    second = json.dumps(project.requests()[1]["request"])
    handoff = next(prompt for prompt in project.prompts() if "You take over" in prompt)
    assert [note for note in notes if note not in second or note not in handoff] == []
    assert "Mind the tax" in project.prompts()[-1]
    assert json.loads(run.stdout.read())["rounds"] == 2


def test_a_yes_is_a_flag_and_its_reason_reaches_the_agent(project):
    changed = CALC["test_calc.py"].replace("add(2, 3), 5", "add(2, 3), -1")
    (project.scratch / "changed.py").write_text(changed)
    change = bash("cp ../changed.py test_calc.py")
    project.model(when("From the owner", say("Ok.")), always(change, report("test_change", "So")))
    project.run(*BARE, "--max-loops", "1", expect="blocked")
    assert "or --no" in project.automata("answer", "R-001", "--yes", "--no", code=2).stderr
    project.automata("answer", "R-001", "--yes", "5 is not right, but only here")
    project.run(*BARE, "--max-loops", "1")
    assert "yes, 5 is not right, but only here" in project.prompts()[-1]


def test_an_arbiters_refusal_is_not_the_owners_and_lets_no_unchanged_tree_pass(project):
    project.commit({"calc.py": "def add(a, b):\n    return a + b\n"})
    luck = project.scratch / "luck"
    flaky = f'import os\\n\\n\\ndef test_mul():\\n    assert os.path.exists("{luck}")\\n'
    weaken = "cp test_add_mul.py ../kept; printf 'def test_mul():\\n    pass\\n' > test_add_mul.py"
    result = played(
        project,
        plan(flaky)["input"]["command"],
        Turn("weakens", (weaken,), report("test_change", "It is wrong")["text"]),
        ruling(False, "1. mul multiplies", "It drops the spec"),
        f"cp ../kept test_add_mul.py; touch {luck}",
        plan=True,
        max_loops=2,
        goal="Add mul",
        test=PYTEST,
        expect="exhausted",
    )
    assert "nothing has changed" in result["evidence"][0]
    assert "refused by an arbiter: It drops the spec" in result["prompts"][-1]
    assert "From the owner" not in json.dumps(result["prompts"])


@pytest.mark.slow
def test_a_stop_at_the_terminal_pauses_and_spends_nothing(project):
    project.model(when("Use plus", bash(FIX)), always(report("question", "Plus or minus?")))
    keyboard, terminal = os.openpty()
    os.set_blocking(keyboard, False)
    shown = bytearray()

    def shows(text):
        try:
            shown.extend(os.read(keyboard, 1 << 16))
        except BlockingIOError:
            return False
        return text.encode() in shown

    script = 'exec automata "$@" 2>&0'
    arguments = project.run_arguments(*BARE)
    run = project.spawn("-c", script, "sh", *arguments, program="sh", stdin=terminal)
    exchange = [
        ("Your answer to R-001", "멈춰!"),
        ("R-001 stays open.", "wait, do not continue yet"),
        ("so M-001 waits", "Use plus"),
    ]
    for prompt, typed in exchange:
        wait_for(lambda prompt=prompt: shows(prompt))
        os.write(keyboard, f"{typed}\n".encode())
    wait_for(lambda: shows("Work is paused"))
    wait_for(lambda: project.events("wait_started"))
    assert len(project.requests()) == 1
    project.automata("resume")
    wait_for(lambda: shows("never") or run.poll() is not None)
    assert run.returncode == 0
    os.close(keyboard)
    os.close(terminal)
