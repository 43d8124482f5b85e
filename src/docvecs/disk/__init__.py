"""Writing to disk without losing or exposing anything."""
