"""Finding, downloading and reading the archives of public corpora."""

import lzma
import os
import sys
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pooch
from requests import RequestException

from docvecs.data.cache import cache_root
from docvecs.errors import DocvecsError

PAUSES = (0, 2, 5)  # seconds before each round of tries


def find_local(*names: str) -> Path | None:
    """The first of `names` that is in the folder `DOCVECS_DATA`."""
    folder = os.environ.get("DOCVECS_DATA")
    if not folder:
        return None
    if not Path(folder).expanduser().is_dir():
        raise DocvecsError(f"DOCVECS_DATA is {folder}, which is not a folder. Correct it or unset it.")
    return next((path for name in names if (path := Path(folder).expanduser() / name).exists()), None)


def fetch(name: str, url: str, sha256: str, mirrors: Sequence[str] = ()) -> Path:
    """The file from `DOCVECS_DATA`, where a .tar.gz may be repacked as .tar.xz, or else downloaded once."""
    if local := find_local(name, name.replace(".tar.gz", ".tar.xz")):
        return local
    pooch.get_logger().setLevel("WARNING")
    downloader, folder = pooch.HTTPDownloader(progressbar=sys.stderr.isatty()), cache_root() / "downloads"
    causes = {}
    for pause in PAUSES:
        time.sleep(pause)
        for source in url, *mirrors:
            try:
                return Path(pooch.retrieve(source, sha256, name, folder, downloader=downloader))
            except RequestException as error:
                response = error.response
                causes[source] = (
                    type(error).__name__ if response is None else f"{response.status_code} {response.reason}"
                )
            except ValueError:
                causes[source] = "what arrived has the wrong checksum"
            except OSError as error:
                raise DocvecsError(
                    f"Cannot keep {name} in {folder}. Set DOCVECS_CACHE to a folder with room, which you may write."
                ) from error
    tried = " or ".join(f"{source} ({cause})" for source, cause in causes.items())
    raise DocvecsError(
        f"Could not download {tried}. Try again, or save it as {name} in a folder and set DOCVECS_DATA to that folder."
    )


def damaged(path: Path, cause: object) -> DocvecsError:
    return DocvecsError(f"{path} is damaged ({cause}). Delete it or replace it with a good copy.")


def tar_files(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each wanted file in the archive. Nothing is unpacked to disk."""
    found = False
    try:
        with tarfile.open(path, "r:*") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header in memory
                if member.isfile() and wanted(member.name) and (file := archive.extractfile(member)):
                    found = True
                    yield member.name, file.read()
            # The compressor's checksum comes after the last file, and is checked only once it is read.
            while archive.fileobj and archive.fileobj.read(1 << 20):
                pass
    except (tarfile.TarError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise damaged(path, str(error).splitlines()[0].rstrip(":")) from error
    if not found:
        raise damaged(path, "the corpus's files are not in it")


def zip_files(path: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, bytes]]:
    """As `tar_files`, in the order of the names."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(filter(wanted, archive.namelist()))
            yield from ((name, archive.read(name)) for name in names)
    except (zipfile.BadZipFile, EOFError, OSError, zlib.error) as error:
        raise damaged(path, error) from error
    if not names:
        raise damaged(path, "the corpus's files are not in it")
