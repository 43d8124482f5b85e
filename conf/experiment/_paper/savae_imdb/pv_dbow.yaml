defaults: [savae/pv_dbow@_here_, _self_]
max_pairs: 10_000_000
subsample: 1.0e-3
