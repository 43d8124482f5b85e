# A search collection in BEIR's layout. See docs/corpora.md.
defaults: [_shared, _self_]
_target_: docvecs.data.beir.Beir
name: beir
max_words: 200000
path: null  # the folder with corpus.jsonl, queries.jsonl and qrels/
