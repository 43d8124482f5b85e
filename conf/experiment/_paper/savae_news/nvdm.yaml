defaults: [/experiment/_paper/savae/nvdm@_here_, _self_]
epochs_at_10k: 40
