defaults: [_shared, _self_]
_target_: docvecs.data.reuters.Reuters
name: reuters
tokenizer: sklearn
max_words: 10000
