# @package _global_
defaults:
  - override /experiment/_paper: savae
  - override /model: savae
  - override /data: 20ng
data:
  metadata: true  # the paper says not, but its figures and its words say so: see docs/results.md
