subsample: 1.0e-3
epochs: 50  # the paper's
lr: 0.2
svd_start: false
