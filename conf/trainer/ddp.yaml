# Several processes share each batch. For several GPUs, add trainer.accelerator=gpu.
accelerator: cpu
devices: 2  # processes on each machine
num_nodes: 1
strategy: ddp
