"""The requests of the Files dialog. Bytes travel in base 64."""

import io
import zipfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ...common.problems import HouseruleError, counted, listed
from ...interpreter import JOURNAL_FILE, journal_of
from ..page.game import Game
from ..page.views import Reply
from ..templating import prose
from . import places

_MOST_FILES, _MOST_BYTES = 2_000, 50_000_000
_ENDINGS = (".toml", ".rules")
_ROOT = Path(places.GAME)


def download(game: Game, journal: bool) -> Reply:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(it for it in _ROOT.rglob("*") if it.suffix.lower() in _ENDINGS and it.is_file()):
            archive.write(path, path.relative_to(_ROOT))
        if journal and (content := journal_of(game.folder)):
            archive.writestr((game.folder / JOURNAL_FILE).relative_to(_ROOT).as_posix(), content)
    return {"zip": b64encode(data.getvalue()).decode()}


def take(game: Game, files: list[tuple[str, str]], replacing: bool) -> Reply:
    """All of them or none. Unless `replacing`, it only tells of any that it would replace."""
    found: dict[Path, bytes] = {}
    opened = [it for name, content in files for it in _opened(game, name, b64decode(content))]
    # Most computers would take `Ada.toml` for `ada.toml`.
    spelt = {str(it).lower(): it for folder in {path.parent for path, _ in opened} for it in folder.glob("*")}
    for given, data in opened:
        path = spelt.setdefault(str(given).lower(), given)
        if found.setdefault(path, data) != data:
            raise HouseruleError(f"Two different files are called {path.name}, so nothing was opened.")
    if blocked := [it.name for it in found if it.is_dir() or any(up.is_file() or up in found for up in it.parents)]:
        raise HouseruleError(f"{blocked[0]} needs a file and a folder of one name, so nothing was opened.")
    replaced = [it.name for it, data in found.items() if it.exists() and it.read_bytes() != data]
    if replaced and not replacing:
        return {"replaces": listed(["the story so far" if it == JOURNAL_FILE else it for it in replaced], "and")}
    for path, data in found.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    game.refresh(surely=True)
    used = game.edition.book.catalogue.files if game.edition and not game.problems else map(str, found)
    unused = [it.name for it in found.keys() - set(map(Path, used)) if it.suffix.lower() == ".rules"]
    more = f" {listed(sorted(unused), 'and')} won't count until you choose Play by it, or `use` it." * bool(unused)
    return {"notice": prose(f"Opened {counted(len(found), 'file')}.{more}")}


def _opened(game: Game, name: str, content: bytes) -> Iterator[tuple[Path, bytes]]:
    """A zip file that came from `download` goes back where it was."""
    if _is_wanted(path := PurePosixPath(name)) and name == path.name:
        yield game.folder / name, content
        return
    if path.suffix.lower() != ".zip":
        raise HouseruleError(f"{name} is not a sheet (`.toml`), a rule file (`.rules`), or a zip file of those.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = {PurePosixPath(it.filename.replace("\\", "/")): it for it in archive.infolist() if not it.is_dir()}
        members = {path: it for path, it in members.items() if _is_wanted(path)}
        if not members:
            raise HouseruleError(f"{name} has no sheets or rule files in it.")
        if len(members) > _MOST_FILES or sum(it.file_size for it in members.values()) > _MOST_BYTES:
            raise HouseruleError(f"{name} is over the limit of {_MOST_FILES:,} files, or {_MOST_BYTES:,} bytes.")
        # Zipping a folder puts everything under its name.
        top = min(members, key=lambda it: len(it.parts)).parent
        is_wrapped = all(it.is_relative_to(top) for it in members) and not (_ROOT / top).is_dir()
        for path, member in members.items():
            yield game.folder / path.relative_to(top) if is_wrapped else _ROOT / path, archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise HouseruleError(f"Can't read {name}: {error}.") from None


def _is_wanted(path: PurePosixPath) -> bool:
    """Not what is hidden, as macOS's `._ada.toml` is, or what leads out of the folder."""
    is_plain = not path.is_absolute() and not any(it.startswith(".") for it in path.parent.parts)
    is_ours = path.suffix.lower() in _ENDINGS and not path.name.startswith(".")
    return is_plain and (is_ours or path.name == JOURNAL_FILE)


def remove(game: Game, path: str) -> Reply:
    if Path(path) == Path(places.Settings.read().book_in(_ROOT)):
        raise HouseruleError(f"This game is played by {game.path.name}, so that can't be removed.")
    Path(path).unlink(missing_ok=True)
    return {"notice": prose(f"Removed {Path(path).name}.")}


def play_by(game: Game, path: str) -> Reply:
    places.Settings.read()._replace(book=f"./{Path(path).relative_to(_ROOT)}").write()
    return {"notice": prose(f"Playing by {Path(path).name}.")}
