# docvecs makes its own folders and messages, so Hydra makes none.
hydra:
  run:
    dir: .
  sweep:
    dir: .
    subdir: .
  output_subdir: null
  help:
    template: |
      Options are written as key=value, such as model=savae data=20ng model.dim=100 out=runs/first.
      With -m, several values make a sweep: -m model=savae,nvdm seed=0,1,2.

      == Groups ==
      model: ${choices:model}
      data: ${choices:data}
      trainer: ${choices:trainer}
      logger: ${choices:logger}
      experiment: ${choices:experiment}
      search: ${choices:search}

      == Settings, given the options so far ==
      $CONFIG
