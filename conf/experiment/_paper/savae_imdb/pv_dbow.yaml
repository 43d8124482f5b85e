# Chosen by cross-validation. The paper's subsampling and joint word vectors score lower.
negatives: 1
subsample: 1.0
epochs: 24
lr: 0.1
prior: 30.0
fold_in_noise: 2048
fold_in_steps: 10
svd_start: false
