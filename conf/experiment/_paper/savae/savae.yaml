defaults: [/experiment/_paper/savae/nvdm@_here_, _self_]
context: 5
positions: 16
