"""Tells whether an edit weakened a project's tests. Start at `compare`.

1. Parse: `languages` turns each file into `terms`. `suite` picks the files, helped by `reach`.
2. Follow: `discovery` finds the tests, and `execution` and `evaluation` turn each into `checks`,
   reading `assertions`, `marks` and `tables` on the way.
3. Match: `matching` looks for a new check that answers each old one, as `implication` decides.
   `respelling` gives those that seem lost a second chance, and `phrases` words the rest.

`config` compares what surrounds the tests: commands, settings, hooks and snapshots.
"""
