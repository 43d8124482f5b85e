defaults: [savae/nvdm@_here_, _self_]
context: 5
