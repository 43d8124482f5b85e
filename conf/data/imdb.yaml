defaults: [_shared, _self_]
_target_: docvecs.data.imdb.Imdb
name: imdb
tokenizer: sklearn
max_words: 10000
fit_on_test: true  # as in the SAVAE paper: vectors are learnt on all 100,000 texts, without labels
