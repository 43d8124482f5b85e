defaults:
  - _hydra
  - _self_
  - data: null  # the documents in the run's folder
  - logger: none
  - callbacks: default
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

run: null  # the run's folder
out: null  # where the results go; null: a new folder in the run's evaluations/
test: true
