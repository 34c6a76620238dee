from pathlib import Path

import click

from actors.runtime.owner import Owner
from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option, json_option
from automata.operations.steer import answer_request
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.rules.requests import NEEDS_CARRY_ON, NEEDS_YES_OR_NO
from projections.text.wording import render
from toolkit.errors import SetupError

REPLIES = dict.fromkeys(NEEDS_YES_OR_NO, "--yes|--no") | dict.fromkeys(NEEDS_CARRY_ON, "--yes")


@click.command()
@cwd_option
@json_option
def inbox(cwd: Path, as_json: bool) -> None:
    """List the requests that wait for your answer.

    \b
    Example:
      automata inbox
    """
    requests = Workspace.at(cwd).state().requests.values()
    if as_json:
        rows = [
            {"id": r.request, "mission": r.mission or None, "kind": r.kind, "text": render(r.text)}
            for r in requests
        ]
        print_json({"requests": rows})
        return
    for request in requests:
        reply = REPLIES.get(request.kind, '"..."')
        heading = " ".join(filter(None, (request.request, request.mission, f"({request.kind})")))
        print_text(
            f"{heading}\n{render(request.text)}\n  automata answer {request.request} {reply}\n"
        )
    if not requests:
        print_text("Nothing needs you.")


@click.command()
@click.argument("request", metavar="ID")
@click.argument("text", nargs=-1)
@click.option("--yes", is_flag=True, help="Approve, or carry on. TEXT is your reason.")
@click.option("--no", is_flag=True, help="Refuse. TEXT is your reason.")
@cwd_option
def answer(cwd: Path, request: str, text: tuple[str, ...], yes: bool, no: bool) -> None:
    """Answer a request. The first answer counts, and your reason goes to the agent.

    \b
    Example:
      automata answer R-001 --no "the old value is right"
    """
    if (yes and no) or not (yes or no or text):
        raise SetupError("Give --yes, or --no, or your answer in words.")
    decision = yes if yes or no else None
    with used_workspace(cwd).open() as opened:
        print_text(answer_request(opened, Owner(opened.site), request, " ".join(text), decision))
