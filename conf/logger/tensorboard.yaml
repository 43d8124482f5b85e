# It needs the package tensorboard, or the extra of that name.
_target_: pytorch_lightning.loggers.TensorBoardLogger
version: 0  # so that a resumed run goes on in the same folder
default_hp_metric: false
