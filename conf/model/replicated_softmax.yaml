defaults: [_gradient, _self_]
_target_: docvecs.models.replicated_softmax.ReplicatedSoftmax
name: replicated_softmax
epochs_at_10k: 20
batch_size: 128
lr: 0.005
