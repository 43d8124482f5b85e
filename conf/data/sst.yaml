defaults: [_shared, _self_]
_target_: docvecs.data.sst.Sst
name: sst
tokenizer: whitespace
min_docs: 1
