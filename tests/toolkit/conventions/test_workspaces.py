import pytest

from toolkit.testrunners.results import read_results

INTERLEAVED = """Scope: 2 of 3 workspace projects
packages/a test$ vitest run
packages/b test$ vitest run
packages/a test:  RUN  v3.2.4 /repo/packages/a
packages/b test:  RUN  v3.2.4 /repo/packages/b
packages/b test:  FAIL  b.test.ts > halves
packages/a test:       Tests  2 passed (2)
packages/b test:       Tests  1 failed | 3 passed (4)
packages/a test: Done
packages/b test: Failed
"""


@pytest.mark.parametrize(
    ("command", "complete"),
    [
        ("pnpm -r --no-bail test", True),
        ("pnpm --color -r run test", False),
        ("pnpm --filter './packages/*' test", False),
    ],
)
def test_the_packages_of_a_pnpm_workspace_are_summed(tmp_path, command, complete):
    results = read_results(command, 1, INTERLEAVED, "", tmp_path)
    assert (results.passed, results.failed_names) == (5, ("b.test.ts > halves",))
    assert results.failures_complete == complete


def test_a_package_that_exits_0_before_its_summary_is_no_pass(tmp_path):
    cut_off = "".join(INTERLEAVED.splitlines(keepends=True)[i] for i in (0, 1, 2, 3, 4, 6))
    assert "never reported" in read_results("pnpm -r test", 0, cut_off, "", tmp_path).no_evidence
