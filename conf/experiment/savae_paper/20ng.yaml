# @package _global_
defaults:
  - override /experiment/_paper: savae
  - override /model: savae
  - override /data: 20ng
