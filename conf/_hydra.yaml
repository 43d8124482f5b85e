# docvecs makes its own folders and messages, so Hydra makes none.
hydra:
  run:
    dir: .
  output_subdir: null
  help:
    template: |
      Options are written as key=value, such as model=savae data=20ng model.dim=100 out=runs/first.

      == Groups ==
      model: ${choices:model}
      data: ${choices:data}
      trainer: ${choices:trainer}
      logger: ${choices:logger}
      experiment: ${choices:experiment}

      == Settings, given the options so far ==
      $CONFIG
