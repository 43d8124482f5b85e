# @package _global_
# For savae and nvdm.
defaults: [default@search, _self_]
hydra:
  sweeper:
    params:
      model.lr: tag(log, interval(0.0005, 0.03))
      model.dropout: interval(0, 0.6)
      model.length_power: interval(0, 1)
