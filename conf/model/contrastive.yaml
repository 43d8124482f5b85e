defaults: [_gradient, _self_]
_target_: docvecs.models.contrastive.Contrastive
name: contrastive
epochs_at_10k: 20
batch_size: null        # null: 256, or 512 from 50,000 documents
lr: 2.0
temperature: 0.35
span_share: 0.25        # the share of documents that are cut into two spans, and not dealt out word by word
max_pairs: null         # word pairs as features; null: 500,000 from 5 million tokens, and none below
svd_start: true
diffuse_below: 6.0e-5   # a corpus with stronger broad themes than this gets a lower lr; null: never
prototypes: 32          # centres of k-means clusters that draw vectors towards them
pull: 0.4               # and how strongly
