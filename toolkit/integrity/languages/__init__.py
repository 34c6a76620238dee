"""Stage 1: parse. Everything that is particular to one language is in its folder here.

To add a language, write its `syntax` and `description`, and give it a row in `catalog`.
"""
