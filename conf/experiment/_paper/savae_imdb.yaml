# @package _global_
# As savae.yaml, but the VAEs keep docvecs's encoder on tf-idf: on raw counts they need far more epochs.
data:
  hold_out: false  # the paper learns from every training document
