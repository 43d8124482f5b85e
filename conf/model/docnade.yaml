defaults: [_gradient, _self_]
_target_: docvecs.models.docnade.Docnade
name: docnade
epochs_at_10k: 20
batch_size: 256
lr: 0.06
positions: 16  # sampled for each document at a step, on average; null: all of them
patience: 4    # checks without a gain in perplexity, of 20 in a whole fit
