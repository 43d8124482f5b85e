defaults: [_variational, _self_]
_target_: docvecs.models.savae.Savae
name: savae
context: 3    # k, the number of previous words; the paper's 5 explain away the topic of formulaic texts
positions: 3  # sampled for each document at a step, on average; null: all of them
