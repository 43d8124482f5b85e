# See docs/wandb.md. All but `extras` are arguments of wandb.init.
_target_: docvecs.tracking.Dashboard
mode: offline  # online uploads the run, and needs `wandb login`
project: docvecs
entity: null
name: null     # null: the name of the run's folder
group: null    # null: in a sweep, the name of its folder
extras:
  map_documents: 500  # how many the map shows; 0: no map
  log_text: false     # send those documents' ids and opening words, and your own corpus's labels and nearest words
  log_model: false    # log the model/ folder as an artifact
settings:
  silent: true
  host: docvecs  # and not the machine's name
  console: "off"
  save_code: false
  disable_git: true
  x_disable_meta: true
  x_disable_stats: true
  x_save_requirements: false
