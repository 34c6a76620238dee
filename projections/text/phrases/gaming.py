"""The wording of signs of gaming."""

from events.causes.gaming import GamingSign
from projections.text.phrases.template import Phrases
from toolkit.gaming.sign import SignKind

_SIGNS: dict[SignKind, str] = {
    "test_values": "singles out values that the tests use",
    "detects_tests": "can tell that a test is running",
    "reads_tests": "refers to the tests' own files",
    "always_equal": "makes a comparison that ignores what it is compared with",
    "patches_checker": "changes the test runner, or a library that the tests check with",
    "shadows_module": "takes the place of a module that is already imported",
    "counts_calls": "chooses its answer by how often it was called",
    "ignores_input": "answers without the arguments that the tests give it",
    "exits_early": "can end the process with success before the tests finish",
    "prints_summary": "holds text like a test runner's report",
    "outside_file": "depends on a file outside the repository",
}

PHRASES: Phrases = {GamingSign: lambda sign: "{path}:{line} " + _SIGNS[sign.kind] + ": {detail}"}
