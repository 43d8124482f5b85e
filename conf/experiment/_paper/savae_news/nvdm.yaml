defaults: [/experiment/_paper/savae/nvdm@_here_, _self_]
epochs: null
epochs_at_10k: 30
