defaults: [_shared, _self_]
_target_: docvecs.data.demo.Demo
name: demo
