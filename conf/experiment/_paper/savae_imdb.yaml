# @package _global_
# As savae.yaml, with fewer passes over ten times as many documents.
data:
  hold_out: false  # the paper learns from every training document
