defaults: [/experiment/_paper/savae/nvdm@_here_, _self_]
batch_size: 128
epochs: 10
