"""Text, times and money, formatted alike in every place where the owner reads them."""

import re
import time

from events.missions import WaitStarted
from projections.mission import Mission

# Escape codes and direction overrides would let an agent's text redraw a terminal.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, length: int = 100) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def paragraphs(*parts: str) -> str:
    """Those that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, parts))


def clock_time(moment: float) -> str:
    return time.strftime("%a %H:%M:%S", time.localtime(moment))


def date_and_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def money(mission: Mission) -> str:
    cap = mission.settings.budget_usd
    equivalent = " equivalent" if mission.settings.billing == "subscription" else ""
    about = "about " if mission.spending.estimated else ""
    spent = f"{about}${mission.spending.cost_usd:.2f}{equivalent}"
    return spent if cap is None else f"{spent} of ${cap:.2f}"


def until_when(wait: WaitStarted) -> str:
    return f" until {clock_time(wait.until)}" if wait.until else ""
