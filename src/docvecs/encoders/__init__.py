"""The encoders in torch, for training. Their trained forms are in docvecs.inference."""
