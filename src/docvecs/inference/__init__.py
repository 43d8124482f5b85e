"""A trained model, in NumPy and SciPy."""
