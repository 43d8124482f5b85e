dropout: 0.1
epochs: 8
eval_samples: 20
