"""From texts to token ids. Nothing here imports torch."""
