import os
import socket
import sys
import threading
import webbrowser
from pathlib import Path

import click
import uvicorn

from automata.commands.log_source import from_option, open_record
from automata.commands.options import cwd_option, json_option
from automata.dashboard.app import make_app
from automata.reporting import print_json
from toolkit.errors import SetupError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option(
    "--open/--no-open",
    "browse",
    default=None,
    help="Start a browser.  [default: at a terminal with a desktop]",
)
@from_option
@cwd_option
@json_option
def ui(cwd: Path, as_json: bool, file: Path | None, port: int, browse: bool | None) -> None:
    """Serve the dashboard on this machine, and print its link. Ctrl-C ends it.

    \b
    Example:
      automata ui
      automata ui --from night.jsonl --port 8400
    """
    with _listen(port) as listener, open_record(cwd, file, create=True) as record:
        interface, address = make_app(record), f"http://127.0.0.1:{listener.getsockname()[1]}/"
        link = f"{address}?token={interface.token}"
        if as_json:
            print_json({"url": link})
        else:
            click.echo(link)
        click.echo("Whoever has this link can act as you. Ctrl-C ends the dashboard.", err=True)
        if _has_desktop() if browse is None else browse:
            once = f"{address}?ticket={interface.ticket}"
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
        config = uvicorn.Config(
            interface, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise SetupError(f"Port {port} cannot be used: {cause}. Leave --port out.") from error
    # asyncio sets this only on sockets of its own making. Without it a reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _has_desktop() -> bool:
    """Without one, the browser would be a text one, which takes the terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and bool(display or sys.platform == "darwin")
