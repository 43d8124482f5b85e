"""Tables, plots and the comparison page."""
