defaults: [/experiment/_paper/savae/pv_dbow@_here_, _self_]
