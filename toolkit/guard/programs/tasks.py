"""Scripts and build targets, which the guard knows only by name."""

from __future__ import annotations

import re

from toolkit.guard.call import ProgramCall
from toolkit.guard.rules import listed

_DATABASE_VERBS = {"push", "reset", "drop", "rollback", "restore", "upgrade", "deploy"}


def judge_task(call: ProgramCall, task: str) -> None:
    folder, _, name = task.rpartition("/")
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]
    # `deploy-test` deploys to a test stage; `test-deploy` and `deploy.test.js` test a deployment.
    is_about_it = not words or (listed("harmless-task", words[0]) and "and" not in words)
    if is_about_it or ".test." in name or any(listed("rehearsal-task", word) for word in words):
        return
    if folder.rpartition("/")[2] == "deploy" and all(listed("plain-script", w) for w in words):
        words.append("deploy")
    if {"migrate", "seed"} & set(words) or ("db" in words and _DATABASE_VERBS & set(words)):
        from toolkit.guard.programs.databases import migrates

        migrates(call)
    elif {"deploy", "redeploy", "undeploy"} & set(words):
        call.flag("deploy", f"runs {name}, which by its name deploys")
    elif ("publish" in words or "push" in words[1:] or words[:2] == ["push", "image"]) and all(
        listed("publishing-task", word)
        for word in words  # Not `publish_event.py`.
    ):
        call.flag("publish", f"runs {name}, which by its name publishes")


def package_script(call: ProgramCall) -> None:
    """Handle a package manager's bare verb.

    `pnpm X` and `yarn X` run the package's script X, or else the installed program X.
    """
    if call.operands and not listed("package-manager-verb", call.operands[0]):
        call.run(call.from_operand(0))
