defaults: [_paragraph_vectors, _self_]
_target_: docvecs.models.pv_dm.PvDm
name: pv_dm
epochs_at_10k: 8
batch_size: 256
lr: 0.025
window: 5
noise_words: 64
position_share: 0.2  # of a batch's words, sampled to be predicted, from 8 to 40 a document on average; 1: all
