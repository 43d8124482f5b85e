"""Progress bars for work outside Lightning's loop. They show only when a command has asked for messages."""

import logging
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
log = logging.getLogger("docvecs")


def is_verbose() -> bool:
    return log.level == logging.INFO


def track(items: Iterable[Item], description: str) -> Iterable[Item]:
    return tqdm(items, description, leave=False, delay=1, disable=None) if is_verbose() else items
