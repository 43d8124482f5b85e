seed: 0
out: sweep/pv_dbow
resume: null
test: true
checkpoint_seconds: 60
model:
  name: pv_dbow
  dim: 4
  seed: 0
  epochs: null
  epochs_at_10k: 6
  batch_size: 512
  lr: 0.045
  decay_lr: true
  eps: 1.0e-08
  weight_decay: 0.0
  clip: null
  negatives: 5
  noise_words: 1024
  subsample: 0.0006
  window: 10
  svd_start: true
  prior: 200.0
  fold_in_steps: 6
  fold_in_noise: 512
  _target_: docvecs.models.pv_dbow.PvDbow
  train_words: false
  max_pairs: 40000000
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
