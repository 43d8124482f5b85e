"""Fitting a model, scoring it, and saving both as a run."""
