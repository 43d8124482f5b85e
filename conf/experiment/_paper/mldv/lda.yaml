beta: 0.01  # the paper's
iterations: 200
fold_in_steps: 30
