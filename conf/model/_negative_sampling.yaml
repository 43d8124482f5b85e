# Settings that skip-gram and paragraph vectors share. Short documents get fewer epochs: see docs/models.md.
defaults: [_gradient, _self_]
negatives: 5       # the weight of the noise term, as word2vec's number of noise words for each target
noise_words: 1024  # drawn at each step, and shared by the batch
subsample: 1.0e-4  # words commoner than this count for less
window: 10
svd_start: true    # false: word2vec's own start, which wants 2 to 4 times the lr and twice the epochs
