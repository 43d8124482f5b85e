"""One file for each model: its loss, as a LightningModule."""
