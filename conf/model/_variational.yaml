# Settings that NVDM and SAVAE share, so that they compare under one budget.
defaults: [_gradient, _self_]
epochs_at_10k: 40
batch_size: 256
lr: 0.003
decoder_lr_factor: 4.0  # the decoder learns at this many times lr
weight_decay: 0.1
clip: 1.0
hidden: [512]
tf_idf: true       # the encoder reads unit-length tf-idf, and not raw counts
dropout: 0.66      # the share of a document's distinct words that the encoder does not see in training
length_power: 0.5  # a document's ELBO is divided by its length to this power
subsample: 1.0e-4  # commoner words count for less in what the decoder predicts, as in word2vec; null: none do
eval_samples: 4    # draws of z for perplexity
