# Plain LSI.
full_weight_words: 1
iterations: 5
