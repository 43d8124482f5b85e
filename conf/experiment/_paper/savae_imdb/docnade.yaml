epochs: 3
lr: 0.03
positions: 64
