defaults: [_paragraph_vectors, _self_]
_target_: docvecs.models.pv_dm.PvDm
name: pv_dm
epochs_at_10k: 15
batch_size: 128
lr: 0.2
window: 5
noise_words: 64
positions: 32  # sampled for each document at a step, on average; null: all of them
