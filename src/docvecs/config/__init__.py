"""From a command line to settings, and from settings to models and corpora."""
