"""onnxruntime-web, fetched by version and checksum or taken from a folder."""

import tarfile
from pathlib import Path

import pooch

from phonate.core.errors import UsageError
from phonate.core.files import PathLike, cache_directory, existing_path

VERSION = "1.31.1"
ARCHIVE = f"onnxruntime-web-{VERSION}.tgz"
ADDRESS = f"https://registry.npmjs.org/onnxruntime-web/-/{ARCHIVE}"
SHA256 = "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c"
# Each file's name in the site, and in the package. Some static hosts do not serve .mjs as JavaScript.
FILES = {"onnxruntime.js": "ort.wasm.bundle.min.mjs", "onnxruntime.wasm": "ort-wasm-simd-threaded.wasm"}
_BY_HAND = f"run `npm install onnxruntime-web@{VERSION}` and add --runtime node_modules/onnxruntime-web"


def runtime_files(folder: PathLike | None) -> dict[str, bytes]:
    """From `folder`, which is the npm package or its `dist`; or else from the registry, once."""
    return _downloaded() if folder is None else _from_folder(existing_path(folder))


def _from_folder(folder: Path) -> dict[str, bytes]:
    for place in (folder, folder / "dist"):
        if all((place / name).is_file() for name in FILES.values()):
            return {ours: (place / theirs).read_bytes() for ours, theirs in FILES.items()}
    raise UsageError(f"{folder} lacks {' or '.join(FILES.values())}. To get them, {_BY_HAND}.")


def _downloaded() -> dict[str, bytes]:
    try:
        path = pooch.retrieve(ADDRESS, f"sha256:{SHA256}", ARCHIVE, cache_directory() / "runtime")
    except OSError as error:
        raise UsageError(
            f"{ADDRESS} could not be downloaded. Check the connection, or {_BY_HAND}."
        ) from error
    except ValueError as error:
        raise UsageError(
            f"{ADDRESS} sent a file with the wrong checksum. Try again, or {_BY_HAND}."
        ) from error
    found = {}
    with tarfile.open(path) as archive:
        for ours, theirs in FILES.items():
            member = archive.extractfile(f"package/dist/{theirs}")
            assert member is not None
            found[ours] = member.read()
    return found
