"""Errors that the user can act on."""


class DocvecsError(ValueError):
    """Names a cause and the way out. Commands print it without a traceback."""


class NoKnownWordsWarning(UserWarning):
    """Some texts had no word that the model knows, and were encoded as zeros."""


class Interrupted(BaseException):
    """A signal stopped the fit, after a checkpoint was saved."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.status = 128 + signal_number


def newer_format(place: object, found: int, newest: int) -> DocvecsError:
    return DocvecsError(f"{place} has format version {found}, and this docvecs reads up to {newest}. Upgrade docvecs.")
