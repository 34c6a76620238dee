"""The owner's Python environments: a venv, a conda environment, or the system's Python."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from toolkit.checkouts.relocation import Relocation

PROBE_SECONDS = 30
# As installers write it: a plain one, or a shell's `exec` for a path that is long or has spaces.
SHEBANG = re.compile(
    rb"""#!(?:(?P<short>/[^\n]*/(?:python|pypy)[\d.]*)(?: -\w+)*\n"""
    rb"""|/bin/sh\n'''exec' ["']?(?P<long>[^\n]*/(?:python|pypy)[\d.]*)["']? "\$0" "\$@".*\n"""
    rb"""(?:' '''\n)?)"""
)
_PROBE = """\
import sys
del sys.path[0]
import json, os, site, sysconfig
known = site.getsitepackages() + [site.getusersitepackages()]
scripts = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
scripts += [os.path.join(site.getuserbase(), "bin")] if site.ENABLE_USER_SITE else []
base = getattr(sys, "_base_executable", sys.executable)
sites = [path for path in sys.path if path in known]
print(json.dumps([sys.prefix, os.path.realpath(base), sites, scripts]))
"""


@dataclass(frozen=True)
class Interpreter:
    prefix: Path
    base: Path  # The program that new venvs are made with.
    sites: tuple[Path, ...]  # Where it finds packages, in order.
    scripts: tuple[Path, ...]

    @property
    def is_venv(self) -> bool:
        return (self.prefix / "pyvenv.cfg").is_file()

    @cached_property
    def distributions(self) -> dict[str, Path]:
        """The metadata of what is installed, by its normalized name."""
        found = (path for site in reversed(self.sites) for path in site.glob("*.*-info"))
        return {normalized(path.stem.partition("-")[0]): path for path in found}

    def installed_from(self, root: Path) -> dict[Path, Path]:
        """The metadata of each package that was installed from below `root`, with its folder."""
        found = {}
        for metadata in self.distributions.values():
            with suppress(OSError, ValueError, KeyError):
                url = urlsplit(json.loads((metadata / "direct_url.json").read_bytes())["url"])
                source = Path(unquote(url.path)).resolve()
                if url.scheme == "file" and source.is_dir():
                    found[metadata] = source.relative_to(root)
        return found

    def path_files(self) -> list[Path]:
        """What extends its search path at the start: `.pth` files, and editable installs' hooks."""
        patterns = ("*.pth", "__editable__*.py", "_*editable*.py")
        found = (path for site in self.sites for each in patterns for path in site.glob(each))
        return list(dict.fromkeys(found))

    def leads_into(self, root: Path) -> bool:
        marking = Relocation({str(root): "\0"})
        texts = (path.read_text(errors="replace") for path in self.path_files())
        return bool(self.installed_from(root)) or any("\0" in marking.text(each) for each in texts)


def probe(program: Path, cwd: Path, environment: Mapping[str, str]) -> Interpreter | None:
    """Run a Python to describe it, or None if it does not run. Version managers go by `cwd`."""
    plain = {name: value for name, value in environment.items() if name != "PYTHONPATH"}
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        said = subprocess.run(
            [program, "-B", "-c", _PROBE],
            cwd=cwd,
            env=plain,
            input=b"",
            capture_output=True,
            check=True,
            timeout=PROBE_SECONDS,
        )
        prefix, base, sites, scripts = json.loads(said.stdout.splitlines()[-1])
        return Interpreter(Path(prefix).resolve(), Path(base), _real(sites), _real(scripts))
    return None


def python_of(program: Path) -> Path | None:
    """The Python that runs a program: itself, the one in its first lines, or one beside it."""
    if re.fullmatch(r"(?:python|pypy)[\d.]*", program.name):
        return program
    beside = program.with_name("python")
    return _python_in(program) or (beside if beside.exists() else None)


def is_script(program: Path) -> bool:
    """Whether a Python package installed it."""
    return _python_in(program) is not None


def _python_in(script: Path) -> Path | None:
    with suppress(OSError), script.open("rb") as file:
        if found := SHEBANG.match(file.read(1024)):
            return Path(os.fsdecode(found["short"] or found["long"]))
    return None


def is_environment(folder: Path) -> bool:
    marked = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))  # noqa: PTH110
    return marked and os.path.lexists(folder / "bin/python")


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _real(folders: list[str]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(each).resolve() for each in folders if Path(each).is_dir()))
