"""Tests of how test runners and their output are understood."""
