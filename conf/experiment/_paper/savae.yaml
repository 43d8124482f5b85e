# @package _global_
# savae/ holds the paper's settings for each model, and for its corpus. The optimiser's settings and the number of epochs are ours.
data:
  hold_out: false  # the paper learns from every training document
