defaults: [_shared, _self_]
_target_: docvecs.models.lda.Lda
name: lda
alpha: null  # null: 50 / dim, as in the MLDV paper
beta: 0.1
iterations: 70  # sweeps of the sampler; a corpus with many topics gains from 200 or more
fold_in_steps: 3  # more give sharper proportions, and a slightly lower MAP
