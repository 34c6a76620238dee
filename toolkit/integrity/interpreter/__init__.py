"""Stage 2: follow each test without running it, and collect its expectations. Start at `suite`.

`discovery` finds the tests, `execution` takes their statements, and `evaluation` their expressions.
"""
