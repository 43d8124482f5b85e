defaults: [/experiment/_paper/savae_news/nvdm@_here_, _self_]
context: 5
positions: 16
