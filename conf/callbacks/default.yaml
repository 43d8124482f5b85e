# The evaluations. Leave one out with, for instance, callbacks.probe=null.
retrieval:
  _target_: docvecs.callbacks.retrieval.RetrievalEvaluation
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
