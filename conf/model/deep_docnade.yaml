defaults: [_gradient, _self_]
_target_: docvecs.models.deep_docnade.DeepDocnade
name: deep_docnade
epochs_at_10k: 20
batch_size: 128
lr: 0.01
clip: 1.0
hidden: [256]
