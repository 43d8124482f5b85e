# @package _global_
# The paper scores accuracy alone. mldv/ holds the settings that a model needs for that, where they are not its defaults.
callbacks:
  clusters: null
  halves: null
  perplexity: null
data:
  hold_out: false  # the paper learns from every training document
