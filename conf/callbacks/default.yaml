# The evaluations. Leave one out with, for instance, callbacks.probe=null.
retrieval:
  _target_: docvecs.callbacks.retrieval.RetrievalEvaluation
search:
  _target_: docvecs.callbacks.search.SearchEvaluation
five_shot:
  _target_: docvecs.callbacks.five_shot.FiveShotEvaluation
  max_documents: 25000
v_measure:
  _target_: docvecs.callbacks.v_measure.VMeasureEvaluation
  max_documents: 5000
clusters:
  _target_: docvecs.callbacks.clusters.ClusterEvaluation
  max_documents: 50000
probe:
  _target_: docvecs.callbacks.probe.ProbeEvaluation
  max_documents: 25000
halves:
  _target_: docvecs.callbacks.halves.HalvesEvaluation
  min_tokens: 40
  max_documents: 10000
perplexity:
  _target_: docvecs.callbacks.perplexity.PerplexityEvaluation
  max_logits: 3.0e9
nearest_words:
  _target_: docvecs.callbacks.nearest_words.NearestWords
  words: [weapons, medical, define]
  k: 5
