# "+initialization" (init=skipgram) starts from the very vectors of the table's skip-gram row.
defaults: [mldv/skipgram@skipgram, _self_]
epochs: null
epochs_at_10k: 14
batch_size: 128
lr: 0.06
eps: 0.003
weight_decay: 0.0
init: random
init_std: 0.01
