"""The real Codex CLI from its makers' wheel, set up to reach nothing but a scripted API."""

import subprocess
import sys
from functools import cache

import pytest

from automata.locks import Lock
from tests.support.paths import ROOT

VERSION = "0.173.0"
CACHE = ROOT / ".codex_cache"
CONFIG = """
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false, shell_snapshot = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


@cache
def _install():
    """Its path and no error, or the reverse."""
    folder, draft = CACHE / VERSION, CACHE / "draft"
    with Lock(CACHE / "lock") as lock:
        lock.take(wait=True)
        if not folder.exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
            wanted = ["--target", draft, "--only-binary=:all:", f"openai-codex-cli-bin=={VERSION}"]
            done = subprocess.run([*pip, *wanted], capture_output=True, text=True)
            if done.returncode:
                return None, done.stderr[-300:]
            draft.rename(folder)
    return folder / "codex_cli_bin" / "bin" / "codex", ""


def installed_codex():
    path, error = _install()
    return path or pytest.skip(f"Codex {VERSION} cannot be installed: {error}")


def codex_environment(codex_home, url):
    codex_home.mkdir(exist_ok=True)
    (codex_home / "config.toml").write_text(CONFIG.format(url=url))
    return {"CODEX_HOME": str(codex_home), "OPENAI_API_KEY": "dummy"}
