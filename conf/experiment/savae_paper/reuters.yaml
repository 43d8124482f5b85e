# @package _global_
defaults:
  - override /experiment/_paper: savae_news
  - override /model: savae
  - override /data: reuters
