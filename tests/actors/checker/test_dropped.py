import time

from actors.checker.verification.dropped import Search
from toolkit.git.repository import Repository


def test_the_folder_that_the_agents_sandbox_makes_is_not_lost_work(project):
    project.commit({".gitignore": "lib/\n"})
    project.write({"lib/text.py": ""})
    (project.root / ".claude/.cc-writes").mkdir(parents=True)
    search = Search(Repository.open(project.root), project.git("rev-parse", "HEAD^{tree}"), since=0)
    assert search.by_hand(until=time.time() + 60) == {"lib": ["lib/text.py"]}
