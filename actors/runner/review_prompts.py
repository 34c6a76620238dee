"""The read-only roles: what each is told, and the shape of its answer.

None is told anything that the worker said, except the judge, for a reason that it must weigh.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from actors.runner import judge_prompts, planner_prompts
from actors.runner.worker_prompts import bullets, describe_mission
from actors.runtime.git.bases import shared_commit
from actors.runtime.mission_guard import guard_for, may_read
from actors.runtime.prompts.library import Prompts
from actors.runtime.site import Site
from events.values import JudgeAnswer, Judgement, Opinion
from projections.mission import Mission
from projections.text.formatting import paragraphs
from toolkit.git.patches import bounded
from toolkit.git.repository import Repository
from toolkit.schemas import schema_of

LOCK_FILES = (".lock", "package-lock.json", "pnpm-lock.yaml", "go.sum")
DIFF_CHARS = 40_000


@dataclass(frozen=True)
class ReviewContext:
    """What a read-only role's prompt is made from."""

    site: Site
    prompts: Prompts
    mission: Mission
    repository: Repository
    purpose: str  # The fleet's purpose and strategy, if it has them.
    briefing: dict[str, str]  # A planner task's.
    attachments: dict[str, str] = field(default_factory=dict)  # Files that the prompt names.

    @property
    def about(self) -> str:
        return paragraphs(self.purpose, describe_mission(self.mission, self.site.reveal))

    @property
    def tree(self) -> str:
        assert self.mission.checks.shown
        return self.mission.checks.shown.tested

    def diff(self, since: str, wanted: Callable[[str], bool] = bool) -> str:
        """Up to the checked tree. A secret file is only named, since a diff quotes its lines."""
        root, trees = self.repository.root, (since, self.tree)
        guard = guard_for(self.site, self.mission, root)
        changed = self.repository.run("diff-tree", "-r", "-z", "--name-only", *trees).split("\0")
        names = [name for name in changed if name and wanted(name)]
        if not names:
            return ""
        secrets = [name for name in names if not may_read(guard, root / name)]
        locks = [name for name in names if name.endswith(LOCK_FILES) and name not in secrets]
        others = sorted(set(changed) - {"", *names})
        excluded = (f":(top,literal,exclude){name}" for name in (*secrets, *locks, *others))
        patch = ("--no-literal-pathspecs", "diff-tree", "-r", "-p", "-M", *trees)
        encrypted = any(map(self.repository.tree(trees[1]).is_encrypted, filter(None, changed)))
        text = self.repository.run(*patch, *["--textconv"] * encrypted, "--", *excluded)
        return paragraphs(
            bullets(f"{name} changed, and is not shown: it may hold secrets." for name in secrets),
            bullets(f"{name} changed, and is not shown: it is a lock file." for name in locks),
            self._shown(self.site.scrub_for(self.mission)(text)),
        )

    def _shown(self, patch: str) -> str:
        """A long patch is attached whole, since no file of the work shows what it removed."""
        if len(patch) <= DIFF_CHARS:
            return patch
        # No tree can hold a file that is named after its own hash.
        name = f"change-{self.tree[:20]}-{len(self.attachments) + 1}.diff"
        self.attachments[name] = patch
        whole = f"The whole diff is in `{name}`, which is no part of the work."
        return paragraphs(bounded(patch, DIFF_CHARS), whole)


def _review(context: ReviewContext) -> str:
    assert context.mission.checks.opinion
    brief, questions = context.mission.checks.opinion.brief, context.prompts.lenses()
    assert brief
    # Without the questions that they answer, which are the worker's words.
    asked = bullets(each.text for each in context.mission.messages.received)
    return context.prompts.fill(
        "review",
        lenses=bullets(f"{name}: {questions.get(name, '')}" for name in brief.lenses),
        record=bullets(brief.record) or "There are none yet.",
        mission=paragraphs(context.about, asked and f"The owner has also said:\n{asked}"),
        facts="\n".join(f"F{number}: {fact}" for number, fact in enumerate(brief.facts, 1)),
        diff=context.diff(context.mission.checks.origin) or "No tracked file changed.",
    )


def _scope(context: ReviewContext) -> str:
    check = context.mission.checks.of_round
    assert check
    tests = bullets(check.old_failures)
    return context.prompts.fill("scope", mission=context.about, tests=tests, output=check.digest)


# Task -> its prompt, and the type of its answer.
TASKS: dict[str, tuple[Callable[[ReviewContext], str], type]] = {
    "review": (_review, Opinion),
    "scope": (_scope, Judgement),
    "verify": (judge_prompts.verify, JudgeAnswer),
    "arbitrate": (judge_prompts.arbitrate, JudgeAnswer),
}


class Question(NamedTuple):
    prompt: str
    schema: dict[str, Any]  # Of the answer.
    tree: str  # What the session may read.


def prepare(context: ReviewContext, task: str) -> Question:
    mission, repository = context.mission, context.repository
    if asked := mission.queued.planner_task:
        landed = shared_commit(repository, mission.settings)
        prompt = planner_prompts.prompt(context.prompts, asked.kind, context.briefing)
        return Question(prompt, planner_prompts.schema(asked.kind), landed or repository.snapshot())
    compose, answer = TASKS[task]
    return Question(compose(context), schema_of(answer), context.tree)
