import os
from pathlib import Path

import click

from automata.commands.options import cwd_option


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@cwd_option
def init(cwd: Path, folder: Path) -> None:
    """Make a git workspace, or adopt the repository that is there.

    A repository that has commits gets no new one, and none of its files is changed.

    \b
    Example:
      automata init ~/my-agent
    """
    from automata.operations.init import init_workspace
    from automata.reporting import print_text

    # pathlib's own raises for a ~name that is nobody's.
    folder = (cwd / os.path.expanduser(folder)).resolve()  # noqa: PTH111
    print_text("\n".join(init_workspace(folder)))
