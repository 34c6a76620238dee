"""Stage 3: find the checks that were lost.

`losses` finds them, `respelling` gives them a second chance, and `phrases` words the rest.
"""
