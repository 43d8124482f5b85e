# Arguments for Lightning's Trainer. The length of a fit is the model's: model.epochs.
accelerator: cpu
devices: 1
