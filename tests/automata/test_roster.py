import subprocess
import sys


def test_the_early_imports_leave_out_the_libraries_that_starting_an_agent_does_not_need():
    program = (
        "import sys, automata.fleet.roster as roster; "
        "roster.import_in_background().join(); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert {"actors.runner.actor", "actors.checker.jobs"} <= loaded
    assert loaded & {"redis", "rq", "yaml"} == set()
