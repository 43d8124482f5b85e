# No evaluations.
