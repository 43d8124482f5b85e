# See docs/contrastive.md.
defaults: [_gradient, _self_]
_target_: docvecs.models.contrastive.Contrastive
name: contrastive
dim: 256
breadth: 1.0            # from 0, for fine detail, to about 3, for broad topics
learnt_dim: null        # of the table that the loss trains; null: a quarter of dim, and at least 64
epochs_at_10k: 20
batch_size: null        # null: 256, or 512 from 50,000 documents
lr: 2.0
temperature: 0.4
span_share: 0.25        # the share of documents that are cut into two spans, and not dealt out word by word
full_weight_words: 100  # a document whose views have fewer distinct words counts for less; 1: all count alike
idf_power: 0.5
longest_phrase: null    # in words; null: 3 from 10 million tokens, and 1 below
max_phrases: 500000     # of each length
svd_start: true
prototypes: 32          # centres of k-means clusters that draw vectors towards them
pull: 0.15              # and how strongly, at a breadth of 1
