defaults: [_shared, _self_]
_target_: docvecs.data.newsgroups_stemmed.StemmedNewsgroups
name: 20ng_stemmed
tokenizer: whitespace
min_docs: 1
min_count: 20
