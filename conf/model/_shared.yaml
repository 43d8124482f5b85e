# Settings that every model has.
name: ???
dim: 50
seed: ${seed}
