defaults: [_negative_sampling, _self_]
_target_: docvecs.models.skipgram.Skipgram
name: skipgram
epochs_at_10k: 9
noise_words: 512
batch_size: 512  # words
lr: 0.05
max_pairs: 40_000_000  # a larger corpus's pairs are counted in a sample of its documents
