"""Progress, tables and Ctrl-C."""
