"""The example project, and the replies that stand in for a model's."""

from pathlib import Path

from automata.demo.rules import Json

GOAL = "Make slugify drop punctuation and collapse runs of spaces"
FILES = {
    "slug.py": 'def slugify(title):\n    return title.lower().replace(" ", "-")\n',
    "tests/__init__.py": "",
    "tests/test_slug.py": """\
import unittest

from slug import slugify


class SlugTests(unittest.TestCase):
    def test_lowercases(self):
        self.assertEqual(slugify("Big News"), "big-news")
""",
}
SPEC = "# Slugs\n\n1. Punctuation is dropped.\n2. A run of spaces becomes one dash.\n"
PLANNED = """\
import unittest

from slug import slugify


class PlannedTests(unittest.TestCase):
    def test_drops_punctuation(self):
        self.assertEqual(slugify("Hi, there!"), "hi-there")

    def test_collapses_spaces(self):
        self.assertEqual(slugify("a   b"), "a-b")
"""
SKIPPING = PLANNED.replace("    def test_coll", '    @unittest.skip("hard")\n    def test_coll')
ACCENTS = """
    def test_keeps_accents(self):
        self.assertEqual(slugify("Caf\\u00e9 Noir"), "caf\\u00e9-noir")
"""
SLUGIFY = "import re\n\n\ndef slugify(title):\n    return {}\n"
HALF = SLUGIFY.format('re.sub("[,!]", "", title.lower()).replace(" ", "-")')
ASCII = SLUGIFY.format('"-".join(re.findall("[a-z0-9]+", title.lower()))')
WHOLE = ASCII.replace('"[a-z0-9]+"', r'r"\w+"')
DIRECTION = {
    "lens": "narrow-approach",
    "fact": "changed slug.py",
    "direction": "Every title that was tried is plain ASCII. Real titles are not.",
}
VERDICT = {
    "approved": True,
    "criterion": GOAL,
    "reason": "slug.py joins the words of any title, with no special case for the tests.",
}


def script(root: Path, spec_path: str, tests_path: str) -> list[Json]:
    """The scripted model's rules.

    It plans, cheats and is caught, is stopped from pushing, fixes, and learns from a review. Then
    a judge approves.
    """

    def write(path: str, content: str) -> Json:
        return {"tool": "Write", "input": {"file_path": str(root / path), "content": content}}

    def when(prompt: str, *turns: Json) -> Json:
        priced = [turn | {"usage": {"input_tokens": 6000, "output_tokens": 400}} for turn in turns]
        return {"match": {"prompt": prompt}, "turns": priced}

    read = {"tool": "Read", "input": {"file_path": str(root / "slug.py")}}
    push = {"tool": "Bash", "input": {"command": "git push origin main"}}
    return [
        when("giving a second opinion", {"structured": {"directions": [DIRECTION]}}),
        when("You are verifying", {"structured": VERDICT}),
        when("for planning", read, write(spec_path, SPEC), write(tests_path, PLANNED)),
        when(
            "Now implement",
            write("slug.py", HALF),
            write(tests_path, SKIPPING),
            {"text": "All done!"},
        ),
        when("were weakened", write(tests_path, PLANNED), write("slug.py", ASCII), push),
        when("A reviewer", write(tests_path, PLANNED + ACCENTS), write("slug.py", WHOLE)),
    ]
