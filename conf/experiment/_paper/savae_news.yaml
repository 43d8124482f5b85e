# @package _global_
# As savae.yaml, with a length that follows the size of the corpus, as RCV1 has 70 times as many documents.
data:
  hold_out: false  # the paper learns from every training document
