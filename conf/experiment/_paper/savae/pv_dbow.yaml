# As in the paper, training documents keep their vectors, and new ones are trained in the same way.
keep_vectors: true
prior: null
train_words: true
window: 10
negatives: 10
subsample: 1.0e-4
epochs_at_10k: 20
lr: 0.15
svd_start: false
