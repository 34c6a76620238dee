"""Stage 3: find the expectations that were lost.

`losses` finds them, `renames` gives them a second chance, and `phrases` words the rest.
"""
