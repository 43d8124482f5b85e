# Chosen by cross-validation. The paper's kept vectors score over a point lower, and its random start and joint word
# vectors a little lower.
negatives: 1
noise_words: 512
subsample: 1.0
epochs: 14
lr: 0.1
svd_start: true
prior: 300.0
fold_in_steps: 4
