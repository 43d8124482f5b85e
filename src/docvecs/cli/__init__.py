"""The `docvecs` command. Each subcommand imports what it needs only when it runs."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from docvecs.errors import DocvecsError, Interrupted

# Each is a module here with a `main(arguments)`.
COMMANDS = {
    "train": "train a model, as in: docvecs train data=files data.path=tickets.csv",
    "evaluate": "score a run again, as in: docvecs evaluate run=runs/first",
    "encode": "turn a file of texts into vectors",
    "search": "find documents by words and meaning",
    "index": "make an index of documents, or add to one",
    "themes": "find and name the themes of a run's documents, and write a page that maps them",
    "words": "list a word's neighbours, or export word vectors",
    "compare": "rank runs, and write a page that compares them",
}


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="docvecs",
        description="Document vectors from your own texts, without labels.",
        epilog="Each command has its own --help.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="command")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    run(parser.parse_args(arguments[:1]).command, arguments[1:])


def run(command: str, arguments: list[str]) -> None:
    # The libraries make a million objects. Searching them for garbage takes a quarter of the start and of the exit.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    show_messages()
    with short_errors():
        import_module(f"docvecs.cli.{command}").main(arguments)
        sys.stdout.flush()  # here, where a closed pipe is handled


def show_messages() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the script of a user's text
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("docvecs")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [logging.StreamHandler()], False


@contextmanager
def short_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (DocvecsError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        print(f"Error: {cause}", file=sys.stderr)
        sys.exit(2)
    except Interrupted as interruption:
        sys.exit(interruption.status)
    except KeyboardInterrupt:
        sys.exit(130)
