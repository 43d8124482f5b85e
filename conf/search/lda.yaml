# @package _global_
# For lda.
defaults: [default@search, _self_]
hydra:
  sweeper:
    params:
      model.alpha: tag(log, interval(0.01, 5))
      model.beta: tag(log, interval(0.001, 1))
