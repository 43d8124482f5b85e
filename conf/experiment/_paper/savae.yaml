# @package _global_
# savae/ holds the paper's settings for each model and its corpus. The optimiser's settings and the epochs are ours.
data:
  hold_out: false  # the paper learns from every training document
