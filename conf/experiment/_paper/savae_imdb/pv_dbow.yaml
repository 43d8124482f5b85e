# Chosen by cross-validation. Each of these of the paper's scores lower: keeping the trained vectors (by over a point),
# a random start, and joint word vectors.
negatives: 1
noise_words: 512
subsample: 1.0
epochs: 14
lr: 0.1
svd_start: true
prior: 300.0
fold_in_steps: 4
