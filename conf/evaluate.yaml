defaults:
  - _hydra
  - _self_
  - data: null  # the documents in the run's folder
  - logger: none
  - callbacks: default
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  help:
    template: |
      Score a finished run again, as in run=runs/first. Add data= to score it on another corpus.

      data: ${choices:data}

      == Settings, given the options so far ==
      $CONFIG

run: null  # the run's folder
out: null  # where the results go; null: a new folder in the run's evaluations/
test: true
