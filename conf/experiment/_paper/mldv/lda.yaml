beta: 0.01  # the paper's
iterations: 200
