# @package _global_
# As savae.yaml, with a shorter fit: the vocabulary is five times as large, and the paper too makes fewer passes.
data:
  hold_out: false  # the paper learns from every training document
