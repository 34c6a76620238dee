"""What is known of a changed test, and why a judge's turn settled nothing."""

from typing import Literal

# The first that holds of a change to the tests. "Old" is the test as it was, run on the new code.
ChangeFact = Literal[
    "narrowed",  # The check's command or settings, or tests stopped running for no visible reason.
    "red_at_start",
    "skipped_failing",  # It is still there, is no longer run, and would fail.
    "own",  # The mission wrote it.
    "old_passes",
    "old_fails",  # Or no longer builds.
    "old_unknown",  # It was not run, or its result could not be read.
]
NoVerdictCause = Literal[
    "silent",  # No answer that could be read.
    "unsure",
    "unquoted",  # It approved a change of behaviour, and cited no words of the owner's.
    "capped",  # The mission may spend no more.
    "not_asked",
]
