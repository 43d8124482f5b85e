defaults: [_shared, _self_]
_target_: docvecs.data.banking77.Banking77
name: banking77
