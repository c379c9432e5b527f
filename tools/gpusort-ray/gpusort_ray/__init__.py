"""Runs the steps of one sort of gpusort-ext as tasks of a Ray cluster."""
