"""A run's settings, as the plain dictionaries that its config.yaml holds."""

from typing import Any

Config = dict[str, Any]


def flatten(config: Config, prefix: str = "") -> Config:
    flat = {}
    for key, value in config.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value})
    return flat
