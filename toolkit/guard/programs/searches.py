"""`grep`, `sed`, `awk` and `jq`: programs that take a pattern or a script, and then files."""

from __future__ import annotations

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import UNKNOWN
from toolkit.guard.programs.secrets import shows_no_values
from toolkit.guard.rules import listed

_GREPS = ("grep", "egrep", "fgrep", "zgrep")
_FILE_FILTERS = ("--include", "-g", "--glob")


def search(call: ProgramCall) -> str | None:
    paths = _files(call)
    if _edits_in_place(call):
        for path in paths:
            call.write(path)
    elif not shows_no_values(call):
        for path in paths + call.values(*_FILE_FILTERS):
            if not path.startswith("!"):
                call.read(path, printed=True)
    return _lines_found(call) if call.name in _GREPS and not paths else None


def _files(call: ProgramCall) -> list[str]:
    """The operands that follow the pattern or script, unless an option gave that."""
    operands = [operand for operand in call.operands if operand]  # BSD sed takes `-i ''`.
    if call.name == "sd":  # It takes a replacement too.
        return call.operands[2:]
    if call.name in ("jq", "yq"):
        # `--arg NAME VALUE` leaves its value among the operands.
        operands = operands[len(call.values("--arg", "--argjson")) :]
        return operands[2:] if operands[:1] in (["e"], ["eval"]) else operands[1:]
    has_empty_pattern = call.name in (*_GREPS, "rg") and "" in call.operands
    if has_empty_pattern or call.has("-e", "--regexp", "--expression", "-f", "--file"):
        return operands
    return operands[1:]


def _edits_in_place(call: ProgramCall) -> bool:
    if call.name in ("sed", "gsed", "yq"):
        return call.has("-i", "--in-place", "--inplace")
    return call.name == "sd" or "inplace" in call.values("-i")  # The latter is gawk's.


def _lines_found(call: ProgramCall) -> str | None:
    """What a search prints, where that can be told.

    In `ls -a | grep .env | xargs cat`, the pattern tells what the unknown lines are.
    """
    sought = "".join(call.operands).replace("\\", "").strip("^$")
    picks_secrets = listed("secret-name", sought) and not call.has("-v")
    return sought if picks_secrets and call.stdin == UNKNOWN else call.stdin
