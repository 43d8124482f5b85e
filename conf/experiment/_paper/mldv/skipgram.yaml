subsample: 1.0e-3
epochs: 50  # the paper's
