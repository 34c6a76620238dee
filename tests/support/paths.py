"""Where the repository's own files are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
RECORDED = ROOT / "tests/automata/export/recorded"
