"""What holds for every command: its help, its options, and its manners."""

import os
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from automata.cli import cli
from tests.support.project import AUTOMATA

NO_FOLDER = {"agents defaults", "hook pre-tool-use", "hook post-tool-use", "hook subagent-stop"}


def every_command(command=cli, words=()):
    yield " ".join(words), command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), (*words, name))


def examples_in(help_text):
    """The arguments of each `automata` below "Example", up to a pipe or a redirection."""
    for line in help_text.partition("Example")[2].partition("\n\n")[0].splitlines()[1:]:
        words = shlex.split(line)
        if "automata" in words:
            last = len(words) - words[::-1].index("automata")
            yield list(takewhile(lambda word: word not in ("|", "<", ">"), words[last:]))


def parse(arguments):
    """Raises as the command line would, and runs nothing."""
    command, words = cli, list(arguments)
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    command.make_context("automata", words).close()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("AUTOMATA_HOME", str(tmp_path / "state"))
    return tmp_path


def test_every_help_has_an_example_that_the_command_accepts(folder):
    for name in ("night.jsonl", "../backup.jsonl", "TODO.md"):
        Path(name).touch()
    for name, _ in every_command():
        examples = list(examples_in(CliRunner().invoke(cli, [*name.split(), "--help"]).stdout))
        assert any(" ".join(example).startswith(name) for example in examples), name
        for example in examples:
            with CliRunner().isolation():  # Which gives `-` something to read.
                parse(example)


def test_every_command_that_works_in_a_folder_takes_cwd():
    without = {
        name
        for name, command in every_command()
        if not isinstance(command, click.Group)
        and not any("--cwd" in parameter.opts for parameter in command.params)
    }
    assert without <= NO_FOLDER


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("status", 0, "automata run"),
        ("inbox", 0, "Nothing needs you"),
        ("triggers", 0, "No second opinion"),
        ("log", 0, "--cwd"),
        ("replay", 2, "--cwd"),
        ("why M-001", 2, "--cwd"),
        ("rollback", 2, "--cwd"),
        ("answer R-001 yes", 2, "--cwd"),
        ("steer M-001 hurry", 2, "--cwd"),
        ("export log.jsonl", 2, "--cwd"),
        ("budget 3 --mission M-001", 2, "--cwd"),
        ("service uninstall", 0, "No service"),
        ("purpose show", 2, "`automata purpose` alone shows it"),
        ("budget lots", 2, "The cap must be a number"),
        ("stauts", 2, "Did you mean 'status'"),
    ],
)
def test_where_automata_never_ran_a_command_says_so_and_leaves_no_trace(folder, line, code, said):
    result = CliRunner().invoke(cli, line, catch_exceptions=False)
    assert (result.exit_code, said in result.output) == (code, True), result.output
    assert list(folder.rglob("*")) == [folder / "project"]


def test_a_pause_in_the_wrong_folder_does_not_pass_for_one_of_the_fleet(empty):
    assert f"Nothing is running in {empty.root}" in empty.automata("pause").stdout
    assert "Paused: `automata resume`" in empty.automata("status").stdout  # With no mission yet.


def test_a_file_that_cannot_be_used_is_named_without_a_traceback(folder, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(folder / "missing"))
    result = CliRunner().invoke(cli, "demo", catch_exceptions=False)
    assert result.exit_code == 2
    assert f"automata: {folder / 'missing'}" in result.stderr


@pytest.mark.parametrize("line", ["--help", "status", "status --json", "log", "export -"])
def test_a_result_that_cannot_be_written_is_an_error_in_one_line(empty, line):
    empty.automata("pause")
    with Path(os.devnull).open() as read_only:  # As a full disk would, on any system.
        command = empty.spawn(*line.split(), stdout=read_only)
    assert command.wait(60) == 2
    (said,) = command.log.read_text().splitlines()
    assert said.startswith("automata: A write failed")


def test_output_that_is_closed_or_lacks_a_letter_is_no_error(empty):
    empty.root = empty.root / "한글"
    empty.root.mkdir()
    empty.env["PYTHONIOENCODING"] = "latin-1"
    assert r"\ud55c" in empty.automata("pause").stdout
    closed = empty.spawn("-c", f"{shlex.quote(AUTOMATA)} log >&-", program="sh")
    assert (closed.wait(60), closed.log.read_text()) == (0, "")


def test_following_the_log_ends_quietly_when_its_reader_does(empty):
    following = empty.spawn("log", "--follow")
    assert "log_created" in following.stdout.readline()
    following.stdout.close()
    assert following.wait(60) == 0
    assert following.log.read_text() == ""


def test_completing_a_command_imports_none_of_them():
    asked = {"_AUTOMATA_COMPLETE": "bash_complete", "COMP_WORDS": "automata st", "COMP_CWORD": "1"}
    done = subprocess.run(
        [sys.executable, "-v", AUTOMATA], env=os.environ | asked, capture_output=True, text=True
    )
    assert done.stdout.split() == ["plain,status", "plain,steer", "plain,start", "plain,stop"]
    assert "import 'automata.cli'" in done.stderr
    assert "automata.commands" not in done.stderr
