"""Libraries that know no mission and no log."""
