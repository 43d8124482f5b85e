defaults:
  - _hydra
  - _self_
  - model: adapted
  - data: demo
  - trainer: cpu
  - logger: wandb
  - callbacks: default
  - experiment/_paper: null  # chosen by a recipe, and then the paper's settings for the chosen model and corpus
  - optional experiment/_paper@model: ${experiment/_paper}/${model}
  - optional experiment/_paper@data: ${experiment/_paper}/${data}
  - experiment: null
  - search: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
out: null               # the run's or the sweep's folder; null: a new one in runs/
resume: null            # the folder of a stopped run, to go on with its own settings
test: true              # false: leave the test split unscored, as when tuning
validate_every: null    # in epochs; 0: never; null: a few quick points, or each epoch if a callback monitors a score
checkpoint_seconds: 60
