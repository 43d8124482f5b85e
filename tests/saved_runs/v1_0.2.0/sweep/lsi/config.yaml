seed: 0
out: sweep/lsi
resume: null
test: true
checkpoint_seconds: 60
model:
  name: lsi
  dim: 4
  seed: 0
  _target_: docvecs.models.lsi.Lsi
  tf_idf: true
  full_weight_words: 300
  iterations: 4
  max_tokens: 30000000
data:
  name: files
  tokenizer: unicode
  max_words: 200000
  min_docs: null
  min_count: 1
  val_fraction: 0.1
  fit_on_test: false
  _target_: docvecs.data.files.Files
  path: train.csv
  test_path: null
  text: null
  label: null
  id: null
  encoding: null
  separator: null
  sheet: null
  label_separator: null
trainer:
  accelerator: cpu
  devices: 1
logger: {}
callbacks:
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
    max_logits: 3000000000.0
  nearest_words:
    _target_: docvecs.callbacks.nearest_words.NearestWords
    words:
    - weapons
    - medical
    - define
    k: 5
