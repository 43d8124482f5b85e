"""torchmetrics classes. They know vectors and labels, and nothing of models or corpora."""
