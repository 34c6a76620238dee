import time

from toolkit.git.dropped import Search
from toolkit.git.repository import Repository


def test_what_automata_and_the_agents_sandbox_write_is_not_lost_work(project):
    project.commit({".gitignore": "lib/\n", ".automata/config.toml": ""})
    project.write({"lib/text.py": "", ".automata/run/last-check.log": ""})
    (project.root / ".claude/.cc-writes").mkdir(parents=True)
    search = Search(Repository.open(project.root), project.git("rev-parse", "HEAD^{tree}"), since=0)
    assert search.by_hand(until=time.time() + 60) == {"lib": ["lib/text.py"]}
