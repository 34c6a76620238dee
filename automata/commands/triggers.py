from pathlib import Path

import click

from automata.commands.options import cwd_option, json_option
from automata.reporting import print_json, print_text
from automata.workspace import Workspace
from projections.effectiveness import LENSES, LensRecord, lenses_of, ranking, row
from projections.text.plurals import counted

DEFECT = {True: "found a defect", False: "found no defect", None: ""}


@click.command()
@cwd_option
@json_option
def triggers(cwd: Path, as_json: bool) -> None:
    """Show what each second opinion changed, and how the lenses rank.

    \b
    Example:
      automata triggers
    """
    record = Workspace.at(cwd).state().effectiveness
    ranked = ranking(record, tuple(dict.fromkeys((*LENSES, *record.lenses))))
    lenses = {name: record.lenses.get(name, LensRecord()) for name in ranked}
    if as_json:
        scores = [
            {"lens": name, "score": lens.score, "uses": lens.uses, "defects": lens.defects}
            for name, lens in lenses.items()
        ]
        print_json({"triggers": [row(trigger) for trigger in record.triggers], "lenses": scores})
        return
    if not record.triggers:
        print_text("No second opinion has been measured yet, so every lens has its first score.")
    for past in record.triggers:
        files = counted(len(past.new_files), "new file")
        tests = counted(len(past.tests_added), "new test")
        print_text(
            f"{past.mission}  {past.effectiveness:6}  ${past.cost_usd:.2f}  {files}, {tests}  "
            f"{', '.join(lenses_of(past))}  {DEFECT[past.defect_found]}".rstrip()
        )
    print_text(f"{'Lens':18} score  uses  defects   cost")
    for name, lens in lenses.items():
        print_text(
            f"{name:18} {lens.score:5.2f} {lens.uses:5} {lens.defects:8}  ${lens.cost_usd:.2f}"
        )
