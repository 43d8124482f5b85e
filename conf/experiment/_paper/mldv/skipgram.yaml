subsample: 1.0e-3
epochs: 15
