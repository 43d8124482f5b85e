train_words: true
window: 10
negatives: 10
subsample: 1.0e-4
epochs_at_10k: 20
lr: 0.15
prior: 15.0
svd_start: false
