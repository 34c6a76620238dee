"""Stage 2: collect each test's expectations without running it. Start at `suite`.

`discovery` finds the tests, `execution` takes their statements, and `evaluation` their expressions.
"""
