"""A small project and a goal for it, with what a worker does about that goal."""

import json

from tests.prompts.rig import CHECK, Rig, Turn

GOAL = (
    "Underline headings in the report\n\n"
    "`heading(text)` must return the text, then a line of `=` as long as the text.\n"
    "Do not add a dependency."
)
CRITERIA = ("An empty heading gives an empty string",)
FILES = {
    "report.py": "def heading(text):\n    return text + '\\n'\n",
    "test_report.py": (
        "import unittest\n\nfrom report import heading\n\n\nclass Report(unittest.TestCase):\n"
        "    def test_keeps_the_text(self):\n        self.assertIn('Sales', heading('Sales'))\n"
    ),
    ".gitignore": "__pycache__/\n",
}
SPEC = "# Headings\n\n1. The underline is as long as the text.\n2. No text, no underline.\n"
TESTS = (
    "import unittest\n\nfrom report import heading\n\n\nclass Headings(unittest.TestCase):\n"
    "    def test_underlined(self):\n"
    "        self.assertEqual(heading('Title'), 'Title\\n=====\\n')\n"
)


def begin(project, **settings):
    project.commit(FILES)
    return Rig(project, GOAL, CRITERIA, **settings).play()


def write(path, text):
    return f"cat > {path} <<'END'\n{text}END"


def heading(body):
    return write("report.py", f"def heading(text):\n    return {body}\n")


def done(summary, **fields):
    return f"{summary}\n\n```automata-report\n{json.dumps({'status': 'done', **fields})}\n```"


def plan(rig, name):
    spec, tests = rig.mission.checks.baseline.spec_path, rig.mission.checks.baseline.tests_path
    files = (f"mkdir -p $(dirname {spec})\n{write(spec, SPEC)}", write(tests, TESTS))
    return Turn(name, ("cat report.py test_report.py", *files), done("Wrote a spec and a test."))


def first_try(name):
    summary = "heading() now underlines. Callers that count lines get one more."
    caveats = ["I could not try it in a terminal with wide characters."]
    commands = (heading(r"text + '\n' + '=' * 10 + '\n'"), "ls docs/style.md 2>&1 | tail -1")
    return Turn(name, commands, done(summary, caveats=caveats))


def fix(name):
    edit = heading(r"text and text + '\n' + '=' * len(text) + '\n'")
    return Turn(name, (f"{edit}\n{CHECK} 2>&1 | tail -3",), done("The length was fixed at 10."))
