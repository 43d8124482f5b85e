defaults: [_gradient, _self_]
_target_: docvecs.models.contrastive.Contrastive
name: contrastive
epochs_at_10k: 10
batch_size: 512
lr: 0.3
temperature: 0.4
