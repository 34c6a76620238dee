"""Running git on one repository, whatever the user's settings and terminal are."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from toolkit.errors import SetupError
from toolkit.git.blob_reader import BlobReader
from toolkit.git.stale_locks import recorded

if TYPE_CHECKING:
    from git import Git

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Automata"), ("EMAIL", "automata@localhost"))
}
UNATTENDED = {"GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# The user's hooks, signing and file monitors have no business in our bookkeeping.
PLAIN = ("core.hooksPath=/dev/null", "core.safecrlf=false", "core.fsmonitor=false")
PLAIN_INDEX = ("core.splitIndex=false", "core.ignoreStat=false", "commit.gpgSign=false")
# With an index that we name, git sees every file, and every sign that one has changed.
THOROUGH = ("core.sparseCheckout=false", "core.trustctime=true", "core.checkStat=default")


class GitError(SetupError):
    """Git refused. The message holds its words."""


class GitTimeoutError(GitError):
    """Git did not finish in time, and was ended with all that it had started."""


def gitpython(folder: Path | None = None, **environment: str) -> "Git":
    """Imported on first use, since it would add a twentieth to the launch of every `run`."""
    from git import Git

    git = Git(folder)
    git.update_environment(**environment)
    return git


def git_version() -> tuple[int, ...]:
    return gitpython().version_info


class GitCommand:
    """Runs git on one repository.

    The git directory is pinned, so git never wanders into a parent's.
    """

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root, self.git_dir = root, git_dir
        self._environment = {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(root)}
        self._environment |= IDENTITY | UNATTENDED
        self._inherited: tuple[int, ...] = ()  # Descriptors that git keeps open while it lives.
        self._blobs = BlobReader(partial(gitpython, root, **self._environment))

    def run(
        self,
        *arguments: str,
        index: Path | None = None,
        paths: Iterable[str] = (),
        tolerate: int = 0,
    ) -> str:
        """Run git and return its output.

        `paths` go to its standard input. Exit codes up to `tolerate` are not errors.
        """
        listed = b"".join(os.fsencode(path) + b"\0" for path in paths)
        output = self._execute(arguments, listed, index=index, tolerate=tolerate)
        return os.fsdecode(output.removesuffix(b"\n"))

    def pipe(self, *arguments: str, data: bytes = b"", timeout: float | None = None) -> bytes:
        return self._execute(arguments, data, timeout=timeout)

    def as_user(
        self,
        *arguments: str,
        variables: Mapping[str, str] | None = None,
        tolerate: int = 0,
        timeout: float | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git with the user's own identity and settings."""
        ours = {name: value for name, value in self._environment.items() if name not in IDENTITY}
        return self._start((), arguments, b"", {**ours, **(variables or {})}, tolerate, timeout)

    def setting(self, name: str, kind: str = "") -> str:
        """The user's value for one of git's settings. Empty if there is none."""
        typed = (f"--type={kind}",) if kind else ()
        return os.fsdecode(self.as_user("config", *typed, "--get", name, tolerate=1).stdout).strip()

    def read_object(self, name: str) -> bytes | None:
        return self._blobs.read(name)

    def close(self) -> None:
        self._blobs.close()

    def _execute(
        self,
        arguments: Sequence[str],
        data: bytes,
        *,
        index: Path | None = None,
        tolerate: int = 0,
        timeout: float | None = None,
    ) -> bytes:
        private = {"GIT_INDEX_FILE": str(index)} if index else {}
        settings = PLAIN + PLAIN_INDEX + (THOROUGH if index else ())
        options = [word for setting in settings for word in ("-c", setting)]
        variables = self._environment | private
        return self._start(options, arguments, data, variables, tolerate, timeout).stdout

    def _start(
        self,
        options: Sequence[str],
        arguments: Sequence[str],
        data: bytes,
        variables: Mapping[str, str],
        tolerate: int,
        timeout: float | None,
    ) -> subprocess.CompletedProcess[bytes]:
        while arguments[0] == "-c":
            options, arguments = (*options, *arguments[:2]), arguments[2:]
        with (
            recorded(self.git_dir, arguments) as record,
            subprocess.Popen(
                ["git", *options, "-C", self.root, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **variables},
                pass_fds=(*self._inherited, *record),
                start_new_session=True,  # No terminal: for a password, or for a Ctrl-C.
            ) as git,
        ):
            try:
                output, complaint = git.communicate(data, timeout)
            except subprocess.TimeoutExpired as error:
                raise GitTimeoutError(f"git {arguments[0]} took over {timeout:g} s.") from error
            finally:
                if git.returncode is None:
                    with suppress(OSError):  # With any signer or ssh that it waits for.
                        os.killpg(git.pid, signal.SIGKILL)
            if git.returncode < 0:
                raise GitError(f"git {arguments[0]} was ended by signal {-git.returncode}.")
        if git.returncode > tolerate:
            words = complaint.decode(errors="replace").strip()
            raise GitError(f"git failed in {self.root}: {words or ' '.join(arguments)}")
        return subprocess.CompletedProcess(arguments, git.returncode, output, complaint)
