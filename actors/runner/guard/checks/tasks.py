"""Scripts and build targets, which the guard knows only by name."""

from __future__ import annotations

import re

from actors.runner.guard.call import Call
from actors.runner.guard.rules import listed


def judge_task(call: Call, task: str) -> None:
    name = task.rpartition("/")[2]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    # `deploy-test` deploys to a test stage; `test-deploy` and `deploy.test.js` test a deployment.
    if not words or listed("harmless-task", words[0]) or ".test." in name or ".spec." in name:
        return
    if any(listed("rehearsal-task", word) for word in words):
        return
    if {"deploy", "redeploy", "undeploy"} & set(words) and "migrate" not in words:
        call.flag("deploy", f"runs {name}, which by its name deploys")
    elif "publish" in (words[0], words[-1]) or {"docker", "push"} <= set(words):
        call.flag("publish", f"runs {name}, which by its name publishes")
    elif {"migrate", "migration", "migrations", "seed"} & set(words) or words[0] == "db":
        from actors.runner.guard.checks.databases import migrates

        migrates(call)


def package_script(call: Call) -> None:
    """`pnpm X` and `yarn X` run the package's script X, or else the installed program X."""
    if call.operands and not listed("package-manager-verb", call.operands[0]):
        call.run(call.from_operand(0))
