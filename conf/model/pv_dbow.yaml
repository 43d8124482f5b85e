defaults: [_paragraph_vectors, _self_]
_target_: docvecs.models.pv_dbow.PvDbow
name: pv_dbow
epochs_at_10k: 6
batch_size: 512
lr: 0.045
subsample: 6.0e-4
prior: 200.0
train_words: false     # train skip-gram vectors jointly, as the SAVAE paper's doc2vec does
max_pairs: 40_000_000  # as for skipgram
