defaults: [_gradient, skipgram@skipgram, _self_]
_target_: docvecs.models.mldv.Mldv
name: mldv
epochs_at_10k: 14
batch_size: 128
lr: 0.06
eps: 0.003
init: random  # or skipgram, the paper's "+initialization", with the settings under model.skipgram
init_std: 0.01
skipgram:
  dim: ${..dim}
  epochs: 8
  lr: 0.2
  svd_start: false
