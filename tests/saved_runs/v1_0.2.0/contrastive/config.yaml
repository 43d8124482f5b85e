seed: 0
out: contrastive
resume: null
test: true
checkpoint_seconds: 60
model:
  name: contrastive
  dim: 4
  seed: 0
  epochs: null
  epochs_at_10k: 20
  batch_size: null
  lr: 2.0
  decay_lr: true
  eps: 1.0e-08
  weight_decay: 0.0
  clip: null
  _target_: docvecs.models.contrastive.Contrastive
  temperature: 0.3
  span_share: 0.25
  full_weight_words: 100
  idf_power: 0.5
  longest_phrase: null
  max_phrases: 500000
  svd_start: true
  diffuse_below: 0.00012
  prototypes: 32
  pull: 0.3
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
  test_path: test.csv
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
logger:
  _target_: docvecs.tracking.Dashboard
  mode: offline
  project: docvecs
  entity: null
  name: null
  group: null
  extras:
    map_documents: 500
    log_text: false
    log_model: false
  settings:
    silent: true
    console: 'off'
    save_code: false
    disable_git: true
    x_disable_meta: true
    x_disable_stats: true
    x_save_requirements: false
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
