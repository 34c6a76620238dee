"""The form of a table of phrases.

A template is a format string over the fields of its cause. A field that holds a cause is put into
words too. Beside Python's own format specs there are these:

    {names:list}        the first few, then "and 3 more"
    {names:join=, }     all of them, with that between
    {items:clauses}     with semicolons between, and cut if that gets long
    {names:bullets}     each on a new line, after a dash
    {count:count=test}  "1 test", "2 tests"

Where the wording depends on the data, the table holds a function that chooses the template. It
never puts data into it: braces in somebody's text must stay text.
"""

from collections.abc import Callable
from typing import Any

from events.causes.base import Cause

Phrases = dict[type[Cause], str | Callable[[Any], str]]
