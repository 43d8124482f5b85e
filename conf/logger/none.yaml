# No logger. The results are in the run's folder all the same.
