# A search that W&B's server steers. It uploads every run. See docs/wandb.md.
program: train.py
project: docvecs
method: bayes
run_cap: 30
metric:
  name: val/map
  goal: maximize
parameters:
  model.lr:
    distribution: log_uniform_values
    min: 0.0005
    max: 0.03
  model.batch_size:
    values: [64, 128, 256]
  model.epochs:
    distribution: int_uniform
    min: 10
    max: 60
command:
  - ${env}
  - ${interpreter}
  - ${program}
  - model=savae
  - data=20ng
  - data.hold_out=true
  - test=false
  - logger.mode=online
  - ${args_no_hyphens}
