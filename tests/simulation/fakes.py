"""What the simulation puts in place of the server and git."""

from events.log.servers.server import UnavailableError


class MemoryServer:
    """The few commands that the log uses. Now and then it stores a commit and loses the reply."""

    def __init__(self, world):
        self.world, self.lines, self.fields, self.expiring, self.last = world, [], {}, {}, {}

    def send(self, verb, *arguments):
        return lambda: getattr(self, verb.lower())(*arguments)

    def eval(self, _script, key_count, *words):
        actor, writer, serial, expected, _least, *lines = words[key_count:]
        if self.last.get(writer, (0,))[0] >= serial:
            return self.last[writer][1]
        if actor and self.fields[f"{actor}:writer"] != writer:
            return -1
        if expected not in ("", len(self.lines)):
            return -2
        for line in lines:
            self.lines.append(b'{"seq":%d,%s' % (len(self.lines) + 1, line[1:]))
            self.world.observe(self.lines[-1], len(self.lines))
        self.last[writer] = (serial, len(self.lines))
        if self.world.chance(0.03):
            raise UnavailableError
        return len(self.lines)

    def xlen(self, _):
        return len(self.lines)

    def xread(self, _, count, *words):
        after = int(words[-1][2:])
        found = [(None, [b"e", line]) for line in self.lines[after : after + count]]
        return [(None, found)] if found else None

    def hset(self, _, field, value):
        self.fields[field] = value

    def set(self, key, value, _, seconds):
        self.expiring[key] = (value.encode(), self.world.now + seconds)

    def get(self, key):
        value, until = self.expiring.get(key, (None, 0))
        return value if self.world.now < until else None


def name_of(tree):
    """A tree is a set of words, and its name spells them."""
    return "+".join(["tree", *sorted(tree)])


def tree_named(name):
    return set(name.partition("@")[0].split("+")[1:])


def work_of(name, tree):
    return frozenset(word for word in tree if word.startswith(f"{name}:"))


def count(tree, kind):
    return sum(word.endswith(f":{kind}") for word in tree)


class FakeGit:
    """As much of a repository as the real landings ask for. A commit is `tree@trailer`."""

    def __init__(self):
        self.branch, self.parents, self.refs = [f"{name_of(())}@"], {}, {}

    def run(self, verb, *arguments):
        if verb == "rev-list":
            trailer = arguments[1].removeprefix("--grep=").replace(" ", "_")
            return " ".join(commit for commit in self.branch if commit.endswith(trailer))
        if verb == "update-ref":
            self.refs[arguments[0]] = arguments[1]
        return f"{arguments[0]}@draft" if verb == "commit-tree" else ""

    def __call__(self, tree, parents, message):
        """It is its own committer."""
        commit = f"{tree}@{message}".replace(" ", "_")
        (self.parents[commit],) = parents
        return commit

    def left_unsigned(self, _):
        return False

    def keep(self, tree, _):
        return tree

    def tree_of(self, commit):
        return name_of(tree_named(commit))

    def tip_of(self, name):
        return self.parents[name[:-1]] if name.endswith("^") else self.refs.get(name, "")

    def current_tip(self, *_):
        return self.branch[-1]

    def holds(self, mission):
        return any(commit.endswith(f"{mission};") for commit in self.branch)

    def new_commits(self, tip):
        """Those that lead from the branch to `tip`, the oldest first."""
        return [] if tip in self.branch else [*self.new_commits(self.parents[tip]), tip]

    def commit_as_owner(self):
        tree = tree_named(self.branch[-1]) | {f"owner:{len(self.branch)}"}
        self.branch.append(f"{name_of(tree)}@owner")

    def rebased(self, _, tree, old, new):
        """Two sides conflict if each has added an "overlap"."""
        ours, theirs = (tree_named(side) - tree_named(old) for side in (tree, new))
        conflicts = ["a.py"] if count(ours, "overlap") and count(theirs, "overlap") else []
        return name_of(ours | tree_named(new)), conflicts
