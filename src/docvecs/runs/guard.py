"""Keeping an output from exposing its sources, and from replacing any file that may be an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from docvecs.disk.digests import file_digest
from docvecs.disk.paths import typed_path
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder
from docvecs.runs.own_outputs import is_earlier_output


@contextmanager
def guarded(outputs: Iterable[Path], runs: Iterable[Path], files: Iterable[Path] = ()) -> Iterator[None]:
    """Around the writing of outputs that are made from these runs, indexes or models, and these other files."""
    outputs, runs, sources = list(outputs), list(runs), list(files)
    folders = [folder for folder in map(RunFolder.around, runs) if folder]
    sources += [path for run in runs for path in _model_files(run)]
    sources += [path for run in folders for path in (run.documents, *run.path.glob("tables/*"))]
    inputs = [item for run in folders for item in inputs_of(run).items()]
    for output in filter(Path.is_file, outputs):
        if _is_among(output, sources) or _was_read(output, inputs):
            raise DocvecsError(f"Writing {output} would destroy an input. Choose another name with -o.")
        if len(folders) < len(runs) and output.stat().st_size and not is_earlier_output(output):
            raise DocvecsError(
                f"Writing {output} might destroy an input: it is no earlier output, and only a run knows which files "
                "its model learnt from. Choose another name with -o, or delete the file first."
            )
    with ExitStack() as stack:
        for output in outputs:
            stack.enter_context(as_private_as(sources, output))
        yield


def _model_files(path: Path) -> Iterator[Path]:
    for folder in path, path / "model":
        if (folder / "model.json").is_file():
            yield from (folder / name for name in ("model.json", "vocabulary.json"))


def _is_among(output: Path, files: Iterable[Path]) -> bool:
    for file in files:
        with suppress(OSError):  # it may be gone, out of reach, or named as only another system allows
            if output.samefile(file):
                return True
    return False


def _was_read(output: Path, inputs: list[tuple[str, str]]) -> bool:
    """By its place, as it may have been edited since, or by its content, as it may have been moved."""
    paths, digests = (Path(path) for path, _ in inputs), {digest for _, digest in inputs}
    return _is_among(output, paths) or (bool(digests) and file_digest(output) in digests)


def inputs_of(run: RunFolder) -> dict[str, str]:
    """The files that it read, with their digests."""
    if (run.path / "inputs.json").exists():
        return run.read("inputs.json")
    # Format version 1 has only the paths in its settings.
    data, began_in = run.read("config.yaml").get("data") or {}, Path(run.record.get("directory", "."))
    places = [(began_in / typed_path(data[key])).absolute() for key in ("path", "test_path") if data.get(key)]
    inside = [Path(folder, name) for place in places for folder, _, names in os.walk(place) for name in names]
    return {str(file): "" for file in places + inside}
