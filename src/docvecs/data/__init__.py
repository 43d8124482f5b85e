"""Corpora as LightningDataModules, readers of files, and batches."""
