from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from automata.commands.log_source import from_option, open_record
from automata.commands.options import cwd_option, json_option
from automata.history.audit import Audit, audit
from automata.history.other_rules import parse_rules, what_if_text
from automata.history.record import Live, Record
from automata.history.what_if import RULES, what_if
from automata.reporting import print_json, print_text, status_json, status_text
from events.base import Event
from projections import analysis, effectiveness
from projections.evolve import replayed
from projections.state import State
from projections.text.exports import exports, pretty
from projections.text.json_reports import health_report, purpose_report
from projections.text.plurals import counted
from toolkit.errors import SetupError
from toolkit.files import write_export


def _unpacked(state: State) -> dict[str, Any]:
    opinions = {"triggers": state.effectiveness.triggers, "lenses": state.effectiveness.lenses}
    return asdict(state) | {"missions": dict(state.missions), "effectiveness": opinions}


PROJECTIONS: dict[str, Callable[[State], Any]] = {
    "status": status_json,
    "inbox": lambda state: list(state.requests.values()),
    "cost": lambda state: state.cost,
    "health": health_report,
    "purpose": purpose_report,
    "analysis": lambda state: {name: analysis.report(a) for name, a in state.analyses.items()},
    "triggers": lambda state: list(map(effectiveness.row, state.effectiveness.triggers)),
    "state": _unpacked,
}


@click.command()
@click.option("--until", type=click.IntRange(0), metavar="SEQ", help="Stop after this event.")
@click.option(
    "--show",
    type=click.Choice(list(PROJECTIONS)),
    default="status",
    help='The projection to print. "state" is all of them, raw.',
)
@click.option(
    "--verify", is_flag=True, help="Compare with the snapshot, and decide everything again."
)
@click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="NAME=VALUE",
    help=f"What if the rules had been others? One of {', '.join(RULES)}. Repeatable.",
)
@from_option
@cwd_option
@json_option
def replay(
    cwd: Path,
    as_json: bool,
    file: Path | None,
    until: int | None,
    show: str,
    verify: bool,
    assignments: tuple[str, ...],
) -> None:
    """Rebuild the projections from the first event. It calls no model and runs no test.

    Without --until, --set or --from, it also writes the files in .automata/ again.

    \b
    Example:
      automata replay --until 40 --show cost
      automata replay --set stagnation=2 --set budget_usd=5
    """
    rules = parse_rules(assignments)
    if rules and (verify or show != "status"):
        raise SetupError(
            "--set makes a report of its own, so it takes neither --verify nor --show."
        )
    if verify and file and not file.is_file():
        raise SetupError("--verify reads the log twice, which a pipe cannot give. Save it first.")
    with open_record(cwd, file) as record:
        if rules:
            result = what_if(_up_to(record, until), rules)
            return print_json(result) if as_json else print_text(what_if_text(result))
        state = replayed(_up_to(record, until))
        running = until is not None or record.is_running(state)
        problem, verdict = _verify(record, state) if verify else (False, "")
        if isinstance(record, Live) and until is None:
            for name, content in exports(state).items():
                write_export(record.opened.site.root, name, content)
    if until is not None and until > state.seq:
        click.echo(f"The log ends at event {state.seq}.", err=True)
    if as_json:
        print_json(PROJECTIONS[show](state))
    elif show == "status":
        print_text(status_text(state, running=running))
    else:
        print_text(pretty(PROJECTIONS[show](state)).decode().rstrip())
    if verdict and as_json:
        click.echo(verdict, err=True)
    elif verdict:
        print_text(f"\n{verdict}")
    raise SystemExit(int(problem))


def _up_to(record: Record, until: int | None) -> Iterator[Event]:
    return islice(record.events(), until)  # Events are numbered from 1, without gaps.


def _verify(record: Record, state: State) -> tuple[bool, str]:
    result = audit(record.events(), until=state.seq)
    if difference := result.difference:
        return True, f"Event {difference.seq} differs.\n{difference.what}"
    verified = f"Verified {counted(state.seq, 'event')} and {counted(result.decisions, 'decision')}"
    other = _about_other_rules(result)
    if not isinstance(record, Live) or not (kept := record.opened.site.view().state).seq:
        return False, f"{verified}. There is no snapshot to compare with.{other}"
    folded = replayed(_up_to(record, kept.seq))
    if parts := [n for n in State.__struct_fields__ if getattr(kept, n) != getattr(folded, n)]:
        folder = record.opened.site.state_dir / "snapshots"
        return True, (
            f"The snapshot at event {kept.seq} differs from the log in: {', '.join(parts)}. "
            f"It is only a cache: stop Automata and delete {folder}."
        )
    return False, f"{verified}, and the snapshot at event {kept.seq}.{other}"


def _about_other_rules(result: Audit) -> str:
    if not result.under_other_rules:
        return ""
    steps = result.now_otherwise
    today = f"at {len(steps)} of them, first at event {steps[0]}" if steps else "at none of them"
    return (
        f"\nMade under another version's rules: {counted(result.under_other_rules, 'decision')}. "
        f"None breaks what holds under any rules. Today's would take another step {today}."
    )
