"""Pyodide, which is Python for a browser. We take one version, and know each of its files by its hash."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from ...common.problems import HouseruleError

VERSION = "314.0.8"
HASHES = {
    "pyodide.mjs": "sha256-G7jMFPlAWqp81OAMEu3QqFOd6cwCZhjW7lqWY/Nn3HA=",
    "pyodide.asm.mjs": "sha256-IlFLi+aYDiigLIsdY4fOjf5mb8Tt+NVHz/Xc4p/02XI=",
    "pyodide.asm.wasm": "sha256-4U1JzsqbSg4nTqkY86iY3i04gLblVzps/hoiZ+zHAyk=",
    "pyodide-lock.json": "sha256-XcL8EZEIvBSMdFfchudnW1yH4cr9QgucNMHq73s2wBA=",
    "python_stdlib.zip": "sha256-K9M5ShRb+75bvJ2darkTaru5hsb+9sFCs6KWIieqXCg=",
}
ADDRESSES = [
    f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/",
    f"https://cdn.jsdelivr.net/npm/pyodide@{VERSION}/",
]
"""Pyodide's own; and the same network's copy of its package, from which the hashes were taken."""


def hash_of(content: bytes) -> str:
    """As a browser spells it, in `integrity` and in a content security policy."""
    return f"sha256-{b64encode(sha256(content).digest()).decode()}"


def read_runtime(folder: Path) -> dict[str, bytes]:
    mend = f"Download these from {ADDRESSES[-1]} into a folder, and name that: {', '.join(HASHES)}."
    files = {}
    for name, wanted in HASHES.items():
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            raise HouseruleError(f"Can't read {folder / name}: {error.strerror}. {mend}") from None
        if hash_of(files[name]) != wanted:
            raise HouseruleError(f"{folder / name} is damaged, or is not from Pyodide {VERSION}. {mend}")
    return files
