defaults: [/experiment/_paper/savae_imdb/nvdm@_here_, _self_]
context: 5
positions: 2
