"""A project's conventions: how its tests are run, and where new ones belong."""
