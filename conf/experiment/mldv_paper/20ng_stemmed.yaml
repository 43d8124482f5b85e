# @package _global_
defaults:
  - override /experiment/_paper: mldv
  - override /model: mldv
  - override /data: 20ng_stemmed
