import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

from automata.commands.options import json_option
from automata.demo import example
from automata.demo.isolation import bundled_claude, isolated_environment, scripted_model
from automata.server.binary import server_binary
from toolkit.conventions.plan_paths import plan_paths
from toolkit.errors import SetupError
from toolkit.processes.children import PYTHON
from toolkit.sandbox import tools

TEST = f"{shlex.quote(sys.executable)} -m unittest -v"


@click.command()
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False),
    help="Make the example below this folder.",
)
@json_option
def demo(cwd: str | None, as_json: bool) -> None:
    """Watch a run on an example. Only the model's replies are scripted, so it costs nothing.

    \b
    Example:
      automata demo
    """
    claude = bundled_claude() or shutil.which("claude")
    if not claude:
        raise SetupError(
            "The demo needs Claude Code on PATH. Install it, or run `make demo` in Automata's "
            "folder, or install from there with a copy: `uv tool install '.[demo]'`."
        )
    scratch = Path(tempfile.mkdtemp(prefix="automata-demo-", dir=cwd)).resolve()
    root, home, state = scratch / "project", scratch / "home", scratch / "state"
    home.mkdir()
    for name, content in example.FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    click.echo(
        "This is the real fleet, server, Claude Code and tests. Only the model's replies are\n"
        "scripted, so the dollars are not real. Your keys and Claude settings are not used.\n",
        err=True,
    )
    paths = plan_paths(root, example.GOAL, TEST)
    tools.provide()  # In the user's own cache, or each demo would install them anew.
    with scripted_model(example.script(root, paths.spec, paths.tests)) as model:
        environment = isolated_environment(home, model.url)
        environment["PATH"] += f":{server_binary().parent}"
        environment |= {
            "AUTOMATA_HOME": str(state),
            "AUTOMATA_AGENT_CMD": str(claude),
            "TERM": "xterm",
        }
        subprocess.run(["git", "init", "--quiet"], cwd=root, env=environment, check=True)
        arguments = ["run", "--goal", example.GOAL, "--test", TEST]
        if as_json:
            arguments.append("--json")
        code = subprocess.call([*PYTHON, "-m", "automata", *arguments], cwd=root, env=environment)
    click.echo(f"\nThe example and its log are kept in {scratch}. To look:", err=True)
    home_variable = f"AUTOMATA_HOME={shlex.quote(str(state))}"
    program, where = _own_command(), shlex.quote(str(root))
    for command in ("ui", "why M-001"):
        click.echo(f"  {home_variable} {program} {command} --cwd {where}", err=True)
    raise SystemExit(code)


def _own_command() -> str:
    """What starts this very program from the user's shell. `make demo` puts nothing on PATH."""
    own = Path(sysconfig.get_path("scripts"), "automata")
    if (found := shutil.which("automata")) and Path(found).resolve() == own.resolve():
        return "automata"
    return shlex.join([str(own)] if own.exists() else [sys.executable, "-m", "automata"])
