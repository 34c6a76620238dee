from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from automata.commands.options import cwd_option, json_option
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.text.frictions import in_words
from projections.text.json_reports import health_report, purpose_report
from projections.text.plurals import counted
from toolkit.errors import SetupError

LATEST = slice(-3, None)
EVERYTHING = slice(None)
FRICTIONS_SHOWN = 5
# Alone, one of these is a guess at a subcommand. As a purpose it would pay for a new plan.
NOT_PURPOSES = ("show", "list", "status", "history", "get", "help", "set", "edit", "clear")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--history", is_flag=True, help="Show every revision, review and improvement.")
@cwd_option
@json_option
def purpose(cwd: Path, as_json: bool, history: bool, words: tuple[str, ...]) -> None:
    """Show the purpose, the strategy and how the work is going. With WORDS, revise the purpose.

    \b
    Example:
      automata purpose "Keep the importers fast and right, and cover more formats"
    """
    if len(words) == 1 and words[0] in NOT_PURPOSES:
        raise SetupError(
            f"The purpose was not changed to {words[0]!r}. `automata purpose` alone shows it, "
            "--history shows its past, and a sentence revises it."
        )
    workspace = Workspace.at(cwd)
    if words:
        from automata.operations.purpose import state_purpose
        from automata.preflight.mission import require_repository

        require_repository(workspace)
        with workspace.open() as opened:
            revised = state_purpose(opened, " ".join(words))
        said = "The planner will draw a new strategy." if revised else "It says that already."
        click.echo(said, err=True)
    state = workspace.state()
    told = purpose_report(state) | {"health": health_report(state)}
    if as_json:
        print_json(told)
    else:
        parts = (
            *_course(told),
            *_past(told, EVERYTHING if history else LATEST),
            *_health(told["health"]),
        )
        print_text("\n\n".join(parts))


def _section(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield "\n  ".join([heading, *"\n".join(lines).splitlines()])


def _course(told: dict[str, Any]) -> Iterator[str]:
    if not told["purpose"]:
        yield "There is no purpose yet. `automata configure` sets one."
    for name, heading in (("purpose", "Purpose"), ("strategy", "Strategy"), ("idle", "Idle")):
        yield from _section(heading, [told[name]] if told[name] else [])
    yield from _section("Lessons", list(told["lessons"]))


def _past(told: dict[str, Any], shown: slice) -> Iterator[str]:
    yield from _section(
        "Your words", [f"{r['time']}  {r['words']}" for r in told["revisions"][shown]]
    )
    reviews = [
        f"{r['time']}  {r['assessment']}"
        + (f" Drift: {r['drift']}" if r["drift"] else "")
        + "".join(f"\n  Finding: {finding}" for finding in r["findings"])
        for r in told["reviews"][shown]
    ]
    if told["purpose"]:
        reviews.append(
            f"The next comes after {counted(told['missions_until_review'], 'more mission')}."
        )
    yield from _section("Reviews", reviews)
    changes = [
        f"{i['id']} {i['status']}: {i['target'] or 'nothing yet'}, because {i['problem']}. "
        f"{i['verdict'] or ''}".strip()
        + "".join(f"\n  - {words}" for words in i["removed"])
        + "".join(f"\n  + {words}" for words in i["added"])
        for i in told["improvements"][shown]
    ]
    yield from _section("Improvements", changes)


def _health(figures: dict[str, Any]) -> Iterator[str]:
    lines = []
    if figures["missions"]:
        latest = counted(figures["missions"], "mission")
        lines.append(f"{figures['pass_rate']:.0%} of the last {latest} passed")
        lines.append(f"Friction is {figures['friction_trend']}")
    if figures["pass_rate"]:
        rounds, cost = figures["rounds_per_pass"], figures["cost_usd_per_pass"]
        lines.append(f"A pass takes {rounds:.1f} rounds and ${cost:.2f}")
    if figures["merged_share"] is not None:
        lines.append(f"{figures['merged_share']:.0%} of the pull requests that ended were merged")
    for friction in figures["open_frictions"][:FRICTIONS_SHOWN]:
        missions = counted(friction["count"], "mission")
        lines.append(f"Open: {friction['key']}, in {missions}: {in_words(friction['key'])}")
    lines += [f"Stalled: {m['mission']}, {m['reason'][:120]}" for m in figures["stalled"]]
    yield from _section("Health", lines)
