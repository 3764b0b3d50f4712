"""The store: loads the files that one call needs, as of one moment. saving.py writes what becomes of them.

Most of what it uses is imported only once there is a sheet, which keeps that out of a run that has none.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ...common.problems import HouseruleError
from ..state.given import ValueReader
from ..state.snapshot import GAME, Character, Link, Snapshot
from .disk import GAME_FILE, MOST_BYTES, SheetPath, content_of, locate, missing, real_path, way_to
from .errors import reported
from .links import Mentions, sheet_names

if TYPE_CHECKING:
    from .reading import SheetReader

_T = TypeVar("_T")
_MOST_READINGS = 100
GONE = "This links to {}, which isn't there. Put that sheet back, change this to its new name, or take the link out."


class SheetFile(NamedTuple):
    """A file as it was read. `content` is None for a new one, and a new copy has the name of its `stat_block`."""

    path: Path
    name: str
    content: bytes | None
    sheet: SheetReader
    stat_block: str = ""


class Store:
    """With a `root`, paths start from that folder and can't leave it."""

    def __init__(self, reader: ValueReader, root: Path | None) -> None:
        self.reader, self.root = reader, root and real_path(root)
        self._held, self._is_loading = ExitStack(), False
        self._locked: Path | None = None
        self._forget()

    def _forget(self) -> None:
        self.files: dict[str, SheetFile] = {}
        """All that were read, by the identity of their character or game."""
        self.folder: Path | None = None
        """The game's."""
        self.mentions: dict[Path, Mentions] = {}
        """By folder, for those that were searched for links."""
        self._paths: dict[object, Path] = {}
        self._games: set[Path] = set()
        """The files that were found to hold a game, and no character."""

    def load(self, read: Callable[[], _T]) -> _T:
        """Calls `read`, which opens sheets, until no save has come between them.

        A folder stays locked from one sheet to the next. But a save may come between two folders, or make the lock.
        """
        for _ in range(_MOST_READINGS):
            try:
                self._is_loading = True
                found = read()
                if len(self.files) < 2 or not self.changed():
                    return found
            finally:
                self._is_loading = False
                self._release()
            self._forget()
        raise HouseruleError("The sheets keep changing while they are read. Try again in a moment.")

    def changed(self) -> SheetFile | None:
        """One that is no longer as it was read."""
        with reported("read the sheets"):
            return next((it for it in self.files.values() if content_of(it.path) != it.content), None)

    def _release(self) -> None:
        if self._locked:
            self._locked = None
            self._held.close()

    def _content(self, path: Path) -> bytes | None:
        from .journal import has_journal, opened

        if self._is_loading and path.parent != self._locked:
            self._release()
            content = content_of(path)
            if not has_journal(path.parent):
                return content
            self._held.enter_context(opened(path.parent, self.root))
            self._locked = path.parent
        return content_of(path)

    def called(self, path: Path) -> str:
        """What to call a file that nobody named."""
        near = way_to(path, self.root or Path.cwd())
        return str(path) if near.startswith("..") else near

    def _read(self, path: Path, name: str, content: bytes | None, reader: type[SheetReader] | None = None) -> SheetFile:
        from .document import Document
        from .reading import SheetReader

        if len(content or b"") > MOST_BYTES:
            raise HouseruleError(f"{name} is over the limit of {MOST_BYTES:,} bytes for a sheet.")
        return SheetFile(
            path, name, content, (reader or SheetReader)(Document(content or b"", name), self.reader, path)
        )

    def _keep(self, file: SheetFile) -> SheetFile:
        return self.files.setdefault(file.sheet.character.identity, file)

    # Sheets that are named

    def open(self, given: SheetPath) -> SheetFile:
        """The same however often, and by whatever path, a sheet is named."""
        path, name = locate(given, self.root)
        with reported(f"read {name}"):
            content = self._content(path)
            if content is None:
                raise missing(path, name)
            status = path.stat()
        same = self._paths.setdefault((status.st_dev, status.st_ino, content), path)
        return self.files.get(str(path)) or self.files.get(str(same)) or self._keep(self._read(path, name, content))

    def new(self, given: SheetPath) -> SheetFile:
        path, name = locate(given, self.root)
        with reported(f"make {name}"):
            if self._content(path) is not None or os.path.lexists(path) or (not self.root and os.path.islink(name)):
                raise HouseruleError(f"{name} already exists. Choose another name for a new sheet.")
        if not path.parent.is_dir():
            raise HouseruleError(f"Can't make {name}: there is no folder {Path(name).parent}.")
        return self._keep(self._read(path, name, None))

    def free_path(self, stem: str, numbered: bool, first: int = 1) -> tuple[Path, int]:
        """For a new sheet in the game's folder, with the number that made it free."""
        folder, number = self.folder or self.root or real_path("."), first
        while True:
            path = folder / (f"{stem}_{number}.toml" if numbered or number > 1 else f"{stem}.toml")
            is_taken = str(path) in self.files or os.path.lexists(path) or path.name == GAME_FILE
            if not is_taken and not self._is_missed(path):
                return path, number
            number += 1

    def _is_missed(self, path: Path) -> bool:
        """Whether something still links to a sheet that was here. A new one must not take its place."""
        game = self.files.get(GAME)
        sheets = [*self._mentioning(path), *([game.sheet] if game else [])]
        return any(to.identity == str(path) for it in sheets for to in it.links)

    def blank(self, path: Path) -> SheetFile:
        return self._read(path, self.called(path), None)

    def copy(self, block: SheetFile, first: int) -> tuple[SheetFile, int]:
        """A new sheet that starts as a stat block's text, with its number."""
        path, number = self.free_path(block.path.stem, numbered=True, first=first)
        file = self._read(path, self.called(path), block.content)
        return self._keep(file._replace(content=None, stat_block=block.path.name)), number

    # The game, and the sheets that come with it

    def folder_named(self, given: SheetPath) -> Path:
        if not os.path.isdir(Path(self.root or "", os.path.expanduser(given))):
            raise HouseruleError(f"There is no folder `{given}`. A game is kept in the folder that has its sheets.")
        return locate(Path(given, "any.toml"), self.root)[0].parent

    def game(self, folder: Path) -> Snapshot:
        """With none of its characters. It is a fresh one if the folder has none."""
        self.folder, path = folder, folder / GAME_FILE
        if not os.path.lexists(path):
            return Snapshot()
        with reported(f"read {GAME_FILE}"):
            content = self._content(path)
            if not self.is_game(path):
                return Snapshot()
        from .game_file import GameReader

        sheet = self._keep(self._read(path, self.called(path), content, GameReader)).sheet
        assert isinstance(sheet, GameReader)
        for who in sorted(sheet.snapshot.away):
            if not os.path.isfile(who):
                raise sheet.error(("away",), GONE.format(Path(who).name))
        return sheet.snapshot

    def is_game(self, path: Path) -> bool:
        if path.name == GAME_FILE and path not in self._games and (content := content_of(path)):
            from .document import Document
            from .reading import is_game_file

            if is_game_file(Document(content, self.called(path)), self.reader.catalogue):
                self._games.add(path)
        return path in self._games

    def _at(self, path: Path) -> SheetFile | None:
        if (file := self.files.get(str(path))) or path in self._games:
            return file
        with reported(f"read {self.called(path)}"):
            content = self._content(path)
        if content is None or self.is_game(path):
            return None
        return self._keep(self._read(path, self.called(path), content))

    def present(self, away: set[str]) -> list[Character]:
        """Those of the game's folder who aren't away, or stat blocks."""
        assert self.folder
        with reported(f"read {self.folder}"):
            paths = [self.folder / name for name in sheet_names(self.folder)]
        files = (self._at(path) for path in paths if str(path) not in away)
        return [it.sheet.character for it in files if it and not it.sheet.is_stat_block]

    def partner(self, link: Link) -> Character | None:
        file = self._at(Path(link.identity))
        return file.sheet.character if file else None

    def is_stat_block(self, identity: str) -> bool:
        file = self.files.get(identity)
        return bool(file and file.sheet.is_stat_block and not file.stat_block)

    def linking_to(self, identity: str) -> list[Character]:
        """Those of its folder who hold a link to a sheet or the game, or to one of its conditions."""
        file = self.files.get(identity)
        sheets = self._mentioning(file.path) if file and file.content is not None else []
        return [it.character for it in sheets if not it.is_stat_block and identity in {to.identity for to in it.links}]

    def _mentioning(self, path: Path) -> list[SheetReader]:
        if not self.reader.catalogue.linking:
            return []
        if (folder := path.parent) not in self.mentions:
            with reported(f"read {folder}"):
                self._content(path)
                self.mentions[folder] = Mentions(folder)
        return [other.sheet for other in map(self._at, self.mentions[folder].of(path)) if other]

    def broken_link(self, owner: Character, link: Link, cause: str) -> HouseruleError:
        """`cause` has `{}` for whose it is."""
        message = cause.format(GAME_FILE if link.identity == GAME else Path(link.identity).name)
        sheet = self.files[owner.identity].sheet if owner.identity in self.files else None
        if sheet and link in sheet.links:
            return sheet.error(sheet.links[link], message)
        return HouseruleError(f"{owner.name}: {message}")
