import json
import random

import pytest
import yaml

from tests.support.paths import ROOT
from toolkit.subagent_reports.contract import violations
from toolkit.subagent_reports.sources import Sources

HEADER = {"bottom-line": "It works.", "decision-needed": "None"}
VALID = {
    "report-header": HEADER,
    "confidence": {"value": "High"},
    "risks": ["Untried on macOS."],
    "evidence": [{"source-uri": "spec.md", "grade": "E3"}],
}


def places(report, project):
    return [fault.split(":")[0] for fault in violations(yaml.safe_dump(report), Sources(project))]


def test_the_example_report_is_valid(automata):
    result = automata("report", "check", "examples/report.yaml", "--cwd", str(ROOT))
    assert (result.exit_code, result.stdout) == (0, "examples/report.yaml: valid\n")


def test_every_violation_goes_to_stderr_with_exit_2(automata):
    report = {
        "report-header": {"bottom-line": " "},
        "confidence": {"value": "High"},
        "evidence": [{"source-uri": "gone.md", "grade": "E9"}, {"command": "pytest"}],
    }
    result = automata("report", "check", "-", stdin=yaml.safe_dump(report))
    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [
        "report-header.bottom-line",
        "report-header.decision-needed",
        "confidence.value",
        "risks",
        "evidence[0].source-uri",
        "evidence[0].grade",
        "evidence[1].exit-code",
    ]


@pytest.mark.parametrize("section", VALID)
def test_each_section_is_required_and_its_misspelling_is_named(section, project):
    report = {key[:-1] if key == section else key: value for key, value in VALID.items()}
    faults = violations(yaml.safe_dump(report), Sources(project))
    assert faults[-1].startswith(f"{section}: is missing (is '{section[:-1]}' a misspelling")


@pytest.mark.parametrize(
    ("entry", "enough"),
    [
        ({"source-uri": "spec.md", "grade": "E2"}, False),
        ({"source-uri": "spec.md", "grade": "E5"}, True),
        ({"command": "pytest", "exit-code": 0}, True),
        ({"command": "pytest", "exit-code": 1}, False),
        ({"claim": "Trust me.", "grade": "E0"}, False),
    ],
)
def test_only_high_confidence_needs_strong_evidence(entry, enough, project):
    report = VALID | {"evidence": [entry]}
    assert places(report, project) == ([] if enough else ["confidence.value"])
    assert places(report | {"confidence": {"value": "Medium"}}, project) == []


@pytest.mark.parametrize(
    ("entry", "place"),
    [
        ("spec.md", "evidence[0]"),
        ({"grade": "E5"}, "evidence[0]"),
        ({"claim": "Trust me.", "grade": "E5"}, "evidence[0]"),
        ({"source_uri": "spec.md", "grade": "E3"}, "evidence[0].source-uri"),
        ({"source-uri": "spec.md"}, "evidence[0].grade"),
        ({"command": "pytest", "exit-code": False}, "evidence[0].exit-code"),
        ({"command": "", "exit-code": 0}, "evidence[0].command"),
    ],
)
def test_evidence_of_no_known_form_is_refused(entry, place, project):
    assert places(VALID | {"confidence": {"value": "Low"}, "evidence": [entry]}, project) == [place]


def test_a_source_is_a_file_inside_the_workspace(project, home):
    (home / "outside.md").touch()
    (project / "link.md").symlink_to(home / "outside.md")
    (project / "loop").symlink_to("loop")

    def accepted(uri):
        return not places(VALID | {"evidence": [{"source-uri": uri, "grade": "E3"}]}, project)

    spec = project / "spec.md"
    good = ["./spec.md", "spec.md:12", "spec.md:3-9", "spec.md#intro", str(spec), spec.as_uri()]
    bad = ["", ".", "../home/outside.md", "link.md", "loop", "https://example.com/spec.md"]
    assert list(filter(accepted, [*good, *bad, "a\0b", "x" * 300, "a/" * 50_000])) == good


def test_a_report_saved_on_windows_with_unquoted_words_and_extra_keys_is_valid(automata, project):
    text = (
        "report-header:\n  bottom-line: 2027-13-45\n  decision-needed: no\n"
        "confidence: {value: High}\nrisks: []\nfindings: [one]\n"
        "evidence:\n- {command: true, exit-code: 0}\n"
    )
    (project / "r.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = automata("report", "check", "r.yaml", "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"valid": True, "violations": []})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "found nothing"),
        (b"a: 1\nb: [", "not valid YAML at line"),
        (b"risks:\n\t- one", r"in '\t- one'"),
        (b"risks: []\nrisks: []", "line 2: the key 'risks' is given twice"),
        ("risks: []".encode("utf-16"), "save it as UTF-8"),
        (b"[" * 200, "limit of 32 levels"),
        (b" " * 1_000_001, "limit of 1,000,000 bytes"),
        (b"a: &a " + b"x" * 2000 + b"\nb: [" + b"*a, " * 2000 + b"]", "expands past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_as_a_report_is_refused_with_the_cause(
    content, cause, automata, project
):
    (project / "r.yaml").write_bytes(content)
    result = automata("report", "check", "r.yaml")
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_missing_file_is_named(automata):
    result = automata("report", "check", "gone.yaml")
    assert result.exit_code == 2
    assert result.stderr == "gone.yaml: cannot be read: No such file or directory\n"


def test_a_damaged_report_gets_violations_and_never_a_crash(project):
    chance, text = random.Random(4), yaml.safe_dump(VALID)
    scraps = [*"[]{}:-\n\t\"'#|?\0\ud800", "&a ", "*a ", "<<: ", "0x1f", "~", ": [1]", "---\n"]
    scraps += [f" !!{tag} " for tag in ("int", "map", "set", "seq", "bool", "binary", "omap")]
    refused = 0
    for _ in range(1500):
        damaged = text
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(damaged))
            damaged = damaged[:at] + chance.choice(scraps) + damaged[at + chance.randrange(9) :]
        refused += bool(violations(damaged, Sources(project), ran=[]))
    assert refused > 1000
