from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.operations.doctor import diagnose
from automata.reporting import print_json, print_text


@click.command()
@click.option(
    "--test", metavar="CMD", help="The check to try.  [default: the configured or usual one]"
)
@cwd_option
@json_option
def doctor(cwd: Path, as_json: bool, test: str | None) -> None:
    """Check the set-up and say how to fix it. It spends nothing and runs no test.

    \b
    Example:
      automata doctor
    """
    findings = list(diagnose(cwd, {"test": test}))
    healthy = all(finding.level != "problem" for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": findings})
    else:
        for finding in findings:
            print_text(f"{finding.level:8} {finding.name:9} {finding.text}")
    raise SystemExit(0 if healthy else 1)
