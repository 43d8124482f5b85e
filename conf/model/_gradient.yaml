# Settings of every model that is trained on batches.
defaults: [_shared, _self_]
epochs: null        # null: about epochs_at_10k * sqrt(10,000 / documents); see docs/models.md
epochs_at_10k: ???
batch_size: ???
lr: ???
decay_lr: true      # warm up for a tenth of the steps, then fall to zero in a straight line
eps: 1.0e-8          # Adam's; a large one leaves rare words nearer their start, as plain SGD does
weight_decay: 0.0
clip: null          # the largest norm of a step's gradient
