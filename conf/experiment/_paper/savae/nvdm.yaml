hidden: [500, 500]
tf_idf: false
dropout: 0.0
length_power: 0.0
eval_samples: 20
weight_decay: 0.0
lr: 0.003
epochs_at_10k: 30
