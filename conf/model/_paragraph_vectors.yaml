defaults: [_negative_sampling, _self_]
prior: 15.0         # how strongly the fold-in pulls a vector to the mean of the training documents'
fold_in_steps: 6
fold_in_noise: 512  # the fixed noise words of the fold-in
