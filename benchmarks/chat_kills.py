"""Messages each way through the real notifier and a loopback Slack, under SIGKILL.

python -m benchmarks.chat_kills [--messages 210] [--kills 42] [--posts-a-second 1]
"""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.actors.notifier.loopback import Services
from tests.actors.notifier.rig import Rig, exchange_under_kills
from tests.support.project import Project


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=210)
    parser.add_argument("--kills", type=int, default=42)
    parser.add_argument("--posts-a-second", type=float, default=1.0, help="Slack's limit is 1.")
    given, began = parser.parse_args(), time.monotonic()
    if not 0 < 2 * given.kills <= given.messages:
        parser.error("give at least one kill, and two messages for each")
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Project(Path(scratch).resolve())) as project,
        Services(given.posts_a_second) as services,
        Rig(project, services) as rig,
    ):
        seen = exchange_under_kills(rig, given.messages, given.kills)
    faults = len(services.violations) + (seen["replies"] != given.messages) + (seen["threads"] != 1)
    for way, arrived in (("in", seen["heard"]), ("out", Counter(seen["told"]))):
        sent = Counter(f"{way} {number}" for number in range(given.messages))
        lost, doubled = (sent - arrived).total(), (arrived - sent).total()
        faults += lost + doubled
        print(f"{way}: {given.messages} sent, {lost} lost, {doubled} doubled")
    print(f"replies: {seen['replies']}; threads: {seen['threads']}")
    print(f"kills: {sum(seen['kills'].values())} {seen['kills']}")
    print(f"answered 429: {services.throttled}; limits broken: {services.violations}")
    print(f"{time.monotonic() - began:.0f} s")
    return int(bool(faults))


if __name__ == "__main__":
    raise SystemExit(main())
