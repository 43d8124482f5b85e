defaults: [_shared, _self_]
_target_: docvecs.models.lda.Lda
name: lda
alpha: null  # null: 50 / dim, as in the MLDV paper
beta: 0.01
iterations: 200
fold_in_steps: 30
