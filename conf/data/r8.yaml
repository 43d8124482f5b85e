defaults: [_shared, _self_]
_target_: docvecs.data.cachopo.Cachopo
name: r8
collection: r8
tokenizer: whitespace
min_docs: 1
