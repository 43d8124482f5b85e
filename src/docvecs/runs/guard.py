"""The files that a run or an index read, and keeping outputs from replacing or exposing them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from docvecs.disk.digests import file_digest
from docvecs.disk.paths import typed_path
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError
from docvecs.runs.folder import RunFolder


@contextmanager
def guarded(outputs: Iterable[Path], runs: Iterable[Path], files: Iterable[Path] = ()) -> Iterator[None]:
    """Around the writing of outputs that are made from these runs, indexes or models, and these other files."""
    runs, sources = list(runs), list(files)
    folders = [folder for folder in map(RunFolder.around, runs) if folder]
    sources += [path for run in runs for path in _model_files(run)]
    sources += [path for run in folders for path in (run.documents, *run.path.glob("tables/*"))]
    with ExitStack() as stack:
        for output in outputs:
            if output.exists() and (_is_among(output, sources) or any(_was_read(output, run) for run in runs)):
                raise DocvecsError(f"Writing {output} would destroy an input. Choose another name with -o.")
            stack.enter_context(as_private_as(sources, output))
        yield


def _model_files(path: Path) -> Iterator[Path]:
    for folder in path, path / "model":
        if (folder / "model.json").is_file():
            yield from (folder / name for name in ("model.json", "vocabulary.json"))


def _is_among(output: Path, files: Iterable[Path]) -> bool:
    return any(file.exists() and output.samefile(file) for file in files)


def _was_read(output: Path, run: Path) -> bool:
    """By its place, as it may have been edited since, or by its content, as it may have been moved."""
    digests = inputs_of(run)
    return _is_among(output, map(Path, digests)) or (bool(digests) and file_digest(output) in digests.values())


def inputs_of(path: Path) -> dict[str, str]:
    """The files that the run or the index at this path read, or the one whose model it is, with their digests."""
    is_part = (path / "model.json").is_file() and path.resolve().name == "model"
    folder = RunFolder(path.resolve().parent if is_part else path)
    if (folder.path / "inputs.json").exists():
        return folder.read("inputs.json")
    if not (run := RunFolder.around(path)):
        return {}
    # Format version 1 has only the paths in its settings.
    data, began_in = run.read("config.yaml").get("data") or {}, Path(run.record.get("directory", "."))
    places = [(began_in / typed_path(data[key])).absolute() for key in ("path", "test_path") if data.get(key)]
    return {str(file): "" for place in places for file in (place, *place.rglob("*"))}
