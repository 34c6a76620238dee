"""The entry point. It imports almost nothing, because hooks start it for every tool call."""

import atexit
import gc
import os
import sys


def prefer_own_packages() -> None:
    """Put our `events`, `actors` and the rest ahead of any other package with such a name.

    A wheel keeps them in a folder that only Automata's own processes have on their path. What
    PYTHONPATH adds is left out, since `PYTHONPATH=.` is meant for the owner's repository.
    """
    package = os.path.dirname(os.path.abspath(__file__))
    beside, private = os.path.dirname(package), os.path.join(package, "_lib")
    ours = private if os.path.isdir(private) else beside
    given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    foreign = {os.path.abspath(entry) for entry in (*given, "")} - {beside}
    foreign -= {entry for entry in foreign if entry.startswith((sys.prefix, sys.base_prefix))}
    sys.path[:] = [ours, *(entry for entry in sys.path if entry not in {"", ours, *foreign})]


def main() -> None:
    gc.set_threshold(100_000)  # Start-up and replay make many objects, and almost no cycles.
    atexit.register(gc.freeze)  # Nor is there any point in collecting them on the way out.
    try:
        prefer_own_packages()
    except FileNotFoundError:
        print(
            "automata: The current folder no longer exists. Change to one that does.",
            file=sys.stderr,
        )
        sys.exit(2)
    if sys.argv[1:] == ["hook", "pre-tool-use"]:
        from automata.hooks.pre_tool_use import main as guard_one_call

        sys.exit(guard_one_call())
    if sys.argv[1:] == ["hook", "post-tool-use"]:
        from automata.hooks.post_tool_use import main as mask_one_result

        sys.exit(mask_one_result())
    if sys.argv[1:2] == ["run"]:  # Until it has begun, there is nothing to wind down.
        import signal

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: os._exit(130))
    from automata.cli import cli

    cli(prog_name="automata")


if __name__ == "__main__":
    main()
