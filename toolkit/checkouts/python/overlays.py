"""A venv that imports the packages of an owner's environment, and never changes them.

Installers see those packages as outside the venv, and put their own in it. What the owner
installed from their checkout is taken from this one instead.
"""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toolkit.checkouts.python.interpreters import SHEBANG, Interpreter
from toolkit.checkouts.relocation import Relocation
from toolkit.errors import SetupError

SHEBANG_BYTES_MAX = 127
LAST = "zz-borrowed"  # `.pth` files are read by name, and the venv's own come first.
INSTALLERS = ("uv", "uvx", "poetry", "pdm", "pipenv")
_NOT_MIRRORED = re.compile(r"(?:python|pypy)[\d.]*|[aA]ctivate.*|deactivate.*|pydoc.*|conda|mamba")


def make_venv(origin: Interpreter, folder: Path) -> None:
    """An empty one, of the origin's Python. It replaces what is there."""
    remove(folder)
    asked = [str(origin.base), "-I", "-m", "venv", "--without-pip", str(folder)]
    if (made := subprocess.run(asked, input=b"", capture_output=True)).returncode:
        said = (made.stderr or made.stdout).decode(errors="replace").strip()
        raise SetupError(f"{origin.base} cannot make a venv in {folder}: {said}")
    (folder / ".gitignore").write_text("*\n")


def remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)


def borrow(origin: Interpreter, venv: Path, owners: Path, root: Path) -> None:
    """Makes `venv` an overlay of `origin`, for the checkout at `root`."""
    site = next(venv.glob("lib/*/site-packages"))
    kept = (*origin.sites, origin.prefix) if origin.prefix != owners else origin.sites
    relocation = Relocation({str(owners): str(root)} | {str(each): str(each) for each in kept})
    sources = []
    for file in origin.path_files():
        text = relocation.text(file.read_text(errors="surrogateescape"))
        if file.suffix == ".py":
            _write(site / file.name, text)
            continue
        lines = [_anchored(line, file.parent) for line in text.splitlines() if line.strip()]
        sources += [line for line in lines if Path(line).is_relative_to(root)]
        _write(site / f"{LAST}-{file.name}", "\n".join(lines))
    for metadata, source in origin.installed_from(owners).items():
        sources += map(str, _import_roots(metadata, root / source))
        _copy_metadata(metadata, site, relocation)
    # A folder that is named in a `.pth` file is searched, but its own `.pth` files are not read.
    _write(site / f"{LAST}+.pth", "\n".join([*sources, *map(str, origin.sites)]))
    _mirror_programs(origin, venv)


def borrowed_sites(venv: Path) -> list[str]:
    """The folders outside an overlay from which it imports. Empty for any other venv."""
    lists = venv.glob(f"lib/*/site-packages/{LAST}+.pth")
    return [line for file in lists for line in os.fsdecode(file.read_bytes()).splitlines() if line]


def forward(program: Path, folder: Path) -> None:
    """Makes a program callable from `folder`. An installer might write through a link."""
    folder.mkdir(parents=True, exist_ok=True)
    script = f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'
    _write_program(folder / program.name, os.fsencode(script))


def _anchored(line: str, site: Path) -> str:
    """A line of a `.pth` file in `site`, such that it means the same in another folder."""
    if line.startswith(("import ", "import\t", "#")):
        return line.replace("sys._getframe(1).f_locals['sitedir']", repr(str(site)))
    return str(site / line)


def _write(file: Path, text: str) -> None:
    file.write_text(f"{text}\n", errors="surrogateescape")


def _import_roots(metadata: Path, project: Path) -> Iterator[Path]:
    """For an install that is not editable, the folders with the sources of what it copied."""
    with suppress(OSError):
        lines = (metadata / "RECORD").read_text(errors="replace").splitlines()
        tops = {re.split("[/,]", line)[0] for line in lines if ".py," in line} - {".."}
        for folder in (project / "src", project / "lib", project / "python", project):
            if any((folder / top).exists() for top in tops):
                yield folder


def _copy_metadata(metadata: Path, site: Path, relocation: Relocation) -> None:
    copy = shutil.copytree(metadata, site / metadata.name, dirs_exist_ok=True)
    source = copy / "direct_url.json"
    source.write_text(relocation.text(source.read_text()))
    (copy / "uv_cache.json").unlink(missing_ok=True)


def _mirror_programs(origin: Interpreter, venv: Path) -> None:
    """Give the venv the origin's programs.

    Its Python scripts get the venv's Python. A venv's other programs are passed on to.
    """
    for program in (path for folder in origin.scripts for path in folder.iterdir()):
        target = venv / "bin" / program.name
        if _NOT_MIRRORED.fullmatch(program.name) or os.path.lexists(target):
            continue
        with suppress(OSError), program.open("rb") as file:
            found = SHEBANG.match(head := file.read(1024))
            python = Path(os.fsdecode(found["short"] or found["long"])) if found else None
            is_own = program.parent.parent == origin.prefix and origin.is_venv
            if found and python and (is_own or python.parent.resolve() in origin.scripts):
                body = head[found.end() :] + file.read()
                _write_program(target, _shebang(venv / "bin/python") + body)
            elif is_own or (origin.prefix / "conda-meta").is_dir():
                forward(program, target.parent)


def _shebang(python: Path) -> bytes:
    if len(bytes(python)) < SHEBANG_BYTES_MAX - 2 and not re.search(r"\s", str(python)):
        return b"#!" + bytes(python) + b"\n"
    return os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(str(python))} \"$0\" \"$@\"\n' '''\n")


def _write_program(path: Path, content: bytes) -> None:
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    path.chmod(0o755)
