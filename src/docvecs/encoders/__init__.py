"""From token ids to vectors. Nothing here imports Lightning, Hydra, wandb or scikit-learn."""
