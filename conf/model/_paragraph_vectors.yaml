defaults: [_negative_sampling, _self_]
# Le and Mikolov's own form is keep_vectors=true prior=null.
keep_vectors: false  # true: a training document keeps its trained vector, in the saved model too; only new texts are folded in
prior: 15.0          # how strongly the fold-in pulls a vector to the mean of the training documents'
                     # null: not at all, and the vector is trained as in the fit, for as many epochs
fold_in_steps: 6     # with a prior
fold_in_noise: 512   # the noise words of each step of the fold-in
