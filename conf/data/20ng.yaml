defaults: [_shared, _self_]
_target_: docvecs.data.newsgroups.Newsgroups
name: 20ng
tokenizer: sklearn
max_words: 2000
metadata: false       # keep headers, footers and quotes
shuffle_words: false  # destroy word order, to see what a model owes to it
boilerplate: null     # end each post with one of this many 20-word passages, to see what a model makes of noise
