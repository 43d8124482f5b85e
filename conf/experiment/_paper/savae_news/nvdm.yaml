defaults: [/experiment/_paper/savae/nvdm@_here_, _self_]
epochs: null
epochs_at_10k: 88  # the paper's 100 on Reuters-21578, and 10 on RCV1
