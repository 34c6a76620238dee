"""Folds over events. They read no clock, disk or network."""
