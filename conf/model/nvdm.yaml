defaults: [_variational, _self_]
_target_: docvecs.models.nvdm.Nvdm
name: nvdm
