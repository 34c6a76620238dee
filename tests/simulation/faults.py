"""What befalls the simulated fleet: crashes, lost hosts, a jumping clock, and its owner."""

from contextlib import suppress

from events.log.stream import FencedError
from events.settings import Settings
from tests.simulation.effects import (
    GOAL,
)
from toolkit.errors import SetupError

HOSTS = ("home", "away")
PROCESSES = [(name, "home") for name in ("supervisor", "analyzer", "trigger")]
PROCESSES += [(name, host) for host in HOSTS for name in ("runner", "checker")]


class Faults:
    """The part of `World` that interferes."""

    def strike(self):
        roll = self.random.random()
        if roll < 0.55:
            self.crash(self.random.choice(PROCESSES))
        elif roll < 0.65:  # Taken for dead, it wakes up beside its replacement.
            if zombie := self.crash(("supervisor", "home")):
                self.start("supervisor", "home")
                with suppress(FencedError):
                    zombie.step()
        elif roll < 0.8:
            self.frozen["away"] = self.now + self.random.choice([5, 20, 40])
        elif roll < 0.9:
            self.now += self.random.choice([-3600, 60, 8 * 3600])
            self.frozen.clear()
        else:  # A reboot, during which the owner undoes the work in the tree.
            for key in PROCESSES:
                self.crash(key)
            self.trees["the owner's tree"] -= {"M-001:fix"}

    def queue(self, **details):
        flip = lambda: self.random.random() < 0.5  # noqa: E731
        settings = Settings(
            test="check",
            plan=flip(),
            trigger=flip(),
            verify_spec=self.random.choice([False, "auto", "auto", True]),
            test_changes=self.random.choice(["", "judge", "judge", "owner"]),
            quick_test="quick" * (flip() and flip()),
            max_loops=self.random.randint(1, 6),
            budget_usd=self.random.choice([1.0, 3.0, 10.0]),
        )
        self.owner.queue(GOAL, settings, **details)

    def meddle(self):
        """As the owner would from a chat, which may deliver a message twice."""
        owner, roll = self.owner, self.random.random()
        name = self.random.choice(list(self.truth.missions))
        request = self.random.choice([*self.truth.requests, "R-000"])
        for _ in range(1 + self.chance(0.2)):
            with suppress(SetupError):
                if roll < 0.45:
                    owner.answer(request, self.random.choice(["yes", "no"]))
                elif roll < 0.6 and len(self.truth.missions) < 6:
                    self.queue(depends_on=[name] * (roll < 0.48))
                elif roll < 0.66:
                    landing = [m.id for m in self.truth.live_missions() if m.delivery.landing]
                    owner.cancel(landing[0] if landing else name if roll < 0.61 else "M-999")
                elif roll < 0.78:
                    owner.steer(name, "Try another way")
                elif roll < 0.81:
                    owner.pause()
                elif roll < 0.83:
                    self.git.commit_as_owner()
                else:
                    owner.carry_on()
