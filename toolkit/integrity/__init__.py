"""Tells whether an edit weakened a project's tests. `compare` runs the stages, in this order.

1. `languages` parses each file into `terms`, and says how its runner finds tests.
2. `interpreter` goes through each test without running it, and collects what it demands.
3. `matching` looks for a new demand that answers each old one, and words those that are lost.
4. `config` compares what surrounds the tests: commands, settings, hooks and snapshots.

`claims` is what stages 2 and 3 share: the one form that every assertion is put in, and its logic.
"""
