"""The version of the supervisor's rules, which each of its starts records in the log.

Raise it when a release would decide anything otherwise than the last one did from the same log,
and record the new rules with `python -m tests.automata.history.record_rules`. Wording is no rule.
"""

RULES_VERSION = 2
