accelerator: gpu
devices: 1
precision: bf16-mixed
