"""Each role's prompt as its model gets it, kept in `rendered/`. `make prompts` rewrites them."""

import os
from pathlib import Path

RENDERED = Path(__file__).with_name("rendered")


def assert_rendered(prompts):
    """Compare each prompt with the file of its name."""
    for name, prompt in prompts.items():
        path = RENDERED / f"{name}.txt"
        if os.environ.get("REWRITE_PROMPTS"):
            path.write_text(f"{prompt}\n", "utf-8")
        assert f"{prompt}\n" == path.read_text("utf-8"), f"{name}: `make prompts` accepts this"
