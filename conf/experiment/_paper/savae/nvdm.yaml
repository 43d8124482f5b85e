hidden: [500, 500]
tf_idf: false
dropout: 0.0
length_power: 0.0
subsample: null
eval_samples: 20
weight_decay: 0.0
batch_size: 64
lr: 0.0005
decoder_lr_factor: 30.0
epochs: 100
