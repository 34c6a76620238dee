"""What is particular to a plain command."""

import shlex

import pytest


@pytest.mark.parametrize(
    ("script", "ending", "text"),
    [
        ('echo "$AUTOMATA_ROLE $AUTOMATA_ROLE_MODEL"', "completed", "worker small\n"),
        ("printf 'caf\\351\\r\\n'", "completed", "caf\ufffd\n"),
        ("sleep 0.3; echo late", "completed", "late\n"),
        ("echo step limit reached >&2; exit 1", "incomplete", ""),
        ("no-such-agent", "cannot_start", ""),
    ],
)
def test_its_exit_and_output_say_how_the_turn_ended_though_it_never_reads_its_input(
    script, ending, text, plain, open_session, gate
):
    plain.command = shlex.join(["sh", "-c", script])
    outcome = open_session(plain, model="small").turn("x" * 200_000, gate, 60, 0.1)
    assert (outcome.ending, outcome.text, outcome.killed) == (ending, text, False)


def test_a_failure_that_it_explains_only_on_standard_output_is_quoted(plain, open_session, gate):
    plain.command = shlex.join(["sh", "-c", "echo no API key; exit 1"])
    assert open_session(plain).turn("Go", gate, 60, 60).detail.endswith(": no API key")
