# @package _global_
defaults:
  - override /experiment/_paper: savae_imdb
  - override /model: savae
  - override /data: imdb
model:
  dim: 100
