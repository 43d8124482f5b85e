# @package _global_
# For any model that is trained on batches.
defaults: [default@search, _self_]
hydra:
  sweeper:
    params:
      model.lr: tag(log, interval(0.001, 1))
      model.batch_size: choice(64, 128, 256, 512)
      model.epochs: tag(log, int(interval(3, 60)))
