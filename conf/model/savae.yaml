defaults: [_variational, _self_]
_target_: docvecs.models.savae.Savae
name: savae
context: 5    # k, the number of previous words
positions: 4  # sampled for each document at a step, on average; null: all of them
