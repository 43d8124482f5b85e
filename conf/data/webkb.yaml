defaults: [_shared, _self_]
_target_: docvecs.data.cachopo.Cachopo
name: webkb
collection: webkb
tokenizer: whitespace
min_docs: 1
