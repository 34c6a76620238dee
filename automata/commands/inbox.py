import time
from pathlib import Path

import click

from actors.runtime.owner import Owner
from automata.commands.log_source import used_workspace
from automata.commands.options import cwd_option, json_option
from automata.operations.steer import answer_request
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.text.digest import NOTHING_NEEDED, item_text, needing_owner
from projections.text.outlook import answer_command
from projections.text.wording import render
from toolkit.errors import SetupError


@click.command()
@cwd_option
@json_option
def inbox(cwd: Path, as_json: bool) -> None:
    """List the requests that wait for your answer, and the missions that have stopped.

    \b
    Example:
      automata inbox
    """
    state, running = Workspace.at(cwd).look()
    requests = state.requests.values()
    needs = needing_owner(state, time.time(), running=running)
    others = [item for item in needs if item.id not in state.requests]
    if as_json:
        rows = [
            {"id": r.request, "mission": r.mission or None, "kind": r.kind, "text": render(r.text)}
            for r in requests
        ]
        print_json({"requests": rows} | ({"stopped": others} if others else {}))
        return
    for request in requests:
        heading = " ".join(filter(None, (request.request, request.mission, f"({request.kind})")))
        print_text(f"{heading}\n{render(request.text)}\n  {answer_command(request)}\n")
    for item in others:
        print_text(f"{item_text(item)}\n")
    if not needs:
        print_text(f"{NOTHING_NEEDED}.")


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
