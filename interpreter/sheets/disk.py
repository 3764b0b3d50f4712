"""Where a sheet is, and its bytes."""

import os
import re
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...common.problems import HouseruleError, nearest
from ...common.shell import command_line
from .access import Access

SheetPath = str | os.PathLike[str]
GAME_FILE = "game.toml"
MOST_BYTES = 2_000_000
ON_WINDOWS = sys.platform == "win32"
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 1, 2)


def locate(given: SheetPath, folder: SheetPath | None) -> tuple[Path, str]:
    """A sheet's real path, and what to call it. With a `folder`, the path starts there, and must stay there."""
    name = os.fspath(given).strip()
    if not name or "\0" in name:
        raise HouseruleError("Give the name of a sheet, such as `ada.toml`.")
    if not is_sheet_name(name):
        if Path(name).suffix:
            raise HouseruleError(f"`{name}` is not a sheet, whose name ends in `.toml`.")
        name += ".toml"
    refuse_device(Path(name))
    if folder is None:
        path = real_path(os.path.expanduser(name))
    else:
        root = real_path(folder)
        path = as_spelt(Path(os.path.normpath(root / name)))
        if not is_within(path, root):
            raise HouseruleError(f"`{name}` is outside the folder of sheets, or is a link.")
    if not is_sheet_name(path.name):
        raise HouseruleError(f"`{name}` is a link to a file that is not a sheet.")
    return path, name


def missing(path: Path, name: str) -> HouseruleError:
    meant = nearest(path.stem, [it.stem for it in path.parent.glob("*.toml") if it != path])
    mend = (
        f"Did you mean `{meant}.toml`?" if meant else f"Make one with `{command_line('sheet', 'BOOK', name, '--new')}`."
    )
    return HouseruleError(f"There is no sheet `{name}`. {mend}")


def real_path(path: SheetPath) -> Path:
    """The one path of a file, however it was named."""
    return as_spelt(Path(os.path.realpath(path)))


def as_spelt(path: Path) -> Path:
    """With each name as its folder lists it. On macOS `Ada.toml` opens `ada.toml`, and `é` has two forms."""
    found = Path(path.anchor)
    for name in path.parts[1:]:
        other = name.swapcase()
        may_differ = not name.isascii() or (other != name and os.path.lexists(found / other))
        if may_differ and os.path.lexists(found / name):
            with suppress(OSError):  # A folder may let us through, but not list itself.
                if name not in (names := os.listdir(found)):
                    name = next((it for it in names if _folded(it) == _folded(name)), name)
        found /= name
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def way_to(path: Path, start: Path) -> str:
    """Relative to `start`, and with `/`. From one Windows drive to another there is only the whole path."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return os.path.abspath(path).replace(os.sep, "/")


def is_device_name(name: str) -> bool:
    """Whether Windows keeps the name for a device, which it does whatever the ending: `con.toml` is the console."""
    return bool(re.match(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)", name, re.IGNORECASE))


def refuse_device(path: Path) -> None:
    if ON_WINDOWS and is_device_name(path.name):
        raise HouseruleError(f"Windows keeps the name `{path.name}` for a device. Use another, such as `_{path.name}`.")


def is_sheet_name(name: str) -> bool:
    return name.lower().endswith(".toml")


def is_copy_name(name: str) -> bool:
    """As `goblin_2.toml`."""
    return bool(re.search(r"_[0-9]+\.toml\Z", name))


def is_within(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and Path(os.path.realpath(path)) == path


def content_of(path: Path) -> bytes | None:
    """None unless it is a plain file. At most one byte over the limit is read."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return None
    except (FileNotFoundError, NotADirectoryError):
        return None
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.saving")


def replace_all(contents: Mapping[Path, bytes | None]) -> None:
    """Gives each file its content, or with None deletes it. A file keeps its owner, permissions and hard links.

    Every draft is written before any is moved, so that a full disk is met while the files are still as they were.
    """
    written = {path: content for path, content in contents.items() if content is not None}
    half_copied = None
    try:
        movable = {path: _write_draft(path, content) for path, content in written.items()}
        for path in written:  # Once all are written, the first sync does most of the others' work.
            with draft_of(path).open("ab" if ON_WINDOWS else "rb") as file:
                os.fsync(file.fileno())
        for path, content in contents.items():
            if content is None:
                _patiently(path.unlink)
            elif movable[path]:
                _patiently(partial(os.replace, draft_of(path), path))
            else:
                _sync_folder(path.parent)
                half_copied = path
                overwrite(path, content)
                half_copied = None
    finally:
        for path in written.keys() - {half_copied}:
            with suppress(OSError):
                draft_of(path).unlink()
    for folder in {path.parent for path in contents}:
        _sync_folder(folder)


def _write_draft(path: Path, content: bytes) -> bool:
    """Gives whether the draft can take the file's place: not if that would part hard links, or change the owner."""
    draft = draft_of(path)
    status = path.lstat() if os.path.isfile(path) and not os.path.islink(path) else None
    _patiently(partial(draft.unlink, missing_ok=True))
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if status else 0o666)) as file:
        file.write(content)
    if status is None:
        return True
    is_alike = Access.of(status).give_to(draft) and _extended_attributes(path) == _extended_attributes(draft)
    return is_alike and status.st_nlink == 1


def _extended_attributes(path: Path) -> dict[str, bytes]:
    """Linux keeps a file's access list among them."""
    if sys.platform == "linux":
        with suppress(OSError):  # Not every file system has them.
            return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return {}


def overwrite(path: Path, content: bytes) -> None:
    """In place. Cut short, this leaves the file with only the start of the content."""

    def write() -> None:
        with path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    _patiently(write)


def _patiently(action: Callable[[], object]) -> None:
    """Windows refuses to touch a file while another program, such as a virus scanner, has it open."""
    for pause in _PAUSES if ON_WINDOWS else ():
        with suppress(PermissionError):
            action()
            return
        time.sleep(pause)
    action()


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
