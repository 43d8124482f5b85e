# A search of the ranges on the command line. The other files here add ranges of their own.
trials: 30
metric: val/map    # without labels: val/halves
maximise: true     # false for a perplexity, or Davies-Bouldin
random_trials: 10  # before the sampler starts to follow the results
parallel: 1        # trials given to the launcher at once
seed: 0            # the sampler's
