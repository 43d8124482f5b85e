"""Reading users' documents and writing their vectors. Nothing here imports torch."""
