_target_: docvecs.tracking.wandb_logger
mode: offline  # online uploads the run, and needs `wandb login`
project: docvecs
entity: null
name: null
group: null
settings:
  silent: true
  console: "off"
  disable_git: true
  x_disable_meta: true
  x_disable_stats: true
  x_save_requirements: false
