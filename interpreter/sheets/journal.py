"""A folder's record of saves: an SQLite database, which is also the lock on that folder's sheets.

Each save is an entry. For each sheet that it changed, the entry has fingerprints of the bytes before and after, and a
patch that makes the old bytes from the new. An entry marked `pending` is one that must be taken back.

A save:
  1. Lock the journal, and add the entry, pending.
  2. Write a draft beside each sheet, and then move the drafts over the sheets.
  3. Clear the mark. From that moment the save counts.

A crash leaves the entry pending, and each sheet either old or new. Whoever next opens the journal takes the entry back:
a sheet with the new fingerprint is patched, one with the old is left, and the entry is deleted. A crash during that
only means that it is done again. A sheet with neither fingerprint was edited since, and is left, with a message.

An undo is a crash on purpose: it marks the last entry pending again, and takes it back. Before that it adds an
entry marked `_UNDONE`, whose patches lead forward again. That one counts only while the entry that it is named after is
gone, so no crash needs to settle it. A redo is an ordinary save of what those patches give; any other save drops them.

Three things add to this.
- A save may span folders. Each journal then has the entry for its own sheets, and the last folder's mark decides.
- Where moving a draft would part hard links or change the owner, it is copied into the sheet. A crash can leave half a
  sheet, but then the draft is still there, and the copy is finished before anything is taken back.
- A story or a patch tells what is in a sheet. If someone may read the journal who may not read the sheets, these go in
  a private file beside it, and the journal has only the time and the files' names.

A journal may come from a stranger. It is trusted only to replace a saved sheet beside it whose every byte it knows,
and to bring back a copy's sheet, such as `goblin_2.toml`, where there is no file. Only when asked for a redo does it
put a saved sheet over one whose every byte it knows, or where there is no file; and never as a hidden file.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ...common.problems import HouseruleError, listed
from .access import Access, for_journal, shared_by
from .database import Database
from .disk import as_spelt, content_of, draft_of, is_copy_name, is_within, overwrite, replace_all, way_to
from .document import Document
from .migration import FIRST_SCHEMA, take_entries
from .records import Change, Entry, Record, Reversal, fingerprint, sheet_name

__all__ = ["Entry", "Journal", "has_journal", "opened", "undone_id"]

FILE_NAME = ".houserule.db"
_VERSION = 2
_SCHEMA = [
    # An entry has either its `record`, or in `private` the name of the file that does.
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, id TEXT, pending INTEGER, folders BLOB, next_order INTEGER,"
    " time TEXT, record BLOB, private TEXT)",
    "CREATE INDEX entries_by_id ON entries (id)",
    "CREATE INDEX entries_by_mark ON entries (pending)",
    "CREATE TABLE sheets (number INTEGER, name BLOB)",
    "CREATE INDEX sheets_by_number ON sheets (number)",
    "CREATE INDEX sheets_by_name ON sheets (name, number)",
]
_PRIVATE_SCHEMA = ["CREATE TABLE records (id TEXT, record BLOB)", "CREATE INDEX records_by_id ON records (id)"]
_PRIVATE_NAME = re.compile(r"\.houserule\.db\.\d+-\d+-[0-7]+")
_UNDONE = 2
"""In the `pending` column."""
_UNDONE_PREFIX = "undone "
_DONE = f"pending IS NOT {_UNDONE}"
_REDOABLE = (
    f"pending = {_UNDONE} AND NOT EXISTS"
    f" (SELECT 1 FROM entries AS done WHERE done.id = substr(entries.id, {len(_UNDONE_PREFIX) + 1}))"
)
_HIDDEN = Record("", "a run with a private sheet", "", [], [])


def undone_id(id: str) -> str:
    """That of the entry from which the one with this id is redone."""
    return _UNDONE_PREFIX + id


def has_journal(folder: Path) -> bool:
    return os.path.lexists(folder / FILE_NAME)


@contextmanager
def opened(folder: Path, root: Path | None) -> Iterator["Journal"]:
    """The folder's journal, locked, with nothing pending. Nothing outside `root` is looked at."""
    with closing(Journal(folder)) as journal:
        journal.recover(root)
        yield journal


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self.database = folder, Database(folder / FILE_NAME)
        self._rows = self.database.rows
        self._private: dict[str, Database] = {}
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def _bring_up_to_date(self) -> None:
        database = self.database
        if not database.schema:
            for_journal(self.folder).give_to(database.path)
            self._rows(f"PRAGMA user_version = {_VERSION}")
        if database.schema == FIRST_SCHEMA:
            self._migrate()
        database.require(_SCHEMA)
        if self._rows("PRAGMA user_version") != [(_VERSION,)] and database.is_writable():
            # The file's unused pages may still hold whole sheets. If this is cut short, it is done next time.
            database.commit()
            self._rows("VACUUM")
            self._rows(f"PRAGMA user_version = {_VERSION}")

    def _migrate(self) -> None:
        if not (is_writable := self.database.is_writable()):
            self.database.go_on_in_memory()
        entries = take_entries(self.database)
        self.database.require(_SCHEMA)
        for old in entries:
            private = self._keep_private(old.id, old.record, old.sheets) if is_writable else None
            self._insert((old.id, old.pending, old.folders, old.next_order, old.time), old.sheets, old.record, private)
        self._commit()
        self._rows(f"PRAGMA query_only = {not is_writable}")

    def close(self) -> None:
        for database in (*self._private.values(), self.database):
            database.close()

    def _commit(self) -> None:
        """The private files first, so that no entry lacks its record."""
        for database in (*self._private.values(), self.database):
            database.commit()

    # Reading

    def next_order(self, id: str | None = None) -> int:
        """As that entry left it, or else the last."""
        which, values = ("id = ?", [id]) if id else (_DONE, [])
        query = f"SELECT CAST(next_order AS INTEGER) FROM entries WHERE {which} ORDER BY number DESC LIMIT 1"
        rows = self._rows(query, *values)
        return min(rows[0][0] or 0, 10**12) if rows else 0

    def entries(self, path: Path | None, last: int | None = None, undone: bool = False) -> list[Entry]:
        """Those of a sheet, or with None all, oldest first; or those that are `undone`, in the order of undoing."""
        which = "JOIN sheets USING (number) WHERE name = ? AND" if path else "WHERE"
        values, state = [os.fsencode(path.name)] if path else [], _REDOABLE if undone else _DONE
        query = f"SELECT number, id, time FROM entries {which} {state} ORDER BY number DESC LIMIT ?"
        entries = []
        for number, id, time in reversed(self._rows(query, *values, -1 if last is None else last)):
            names = [it for (it,) in self._rows("SELECT name FROM sheets WHERE number = ?", number)]
            if not (isinstance(id, str) and isinstance(time, str) and all(isinstance(it, bytes) for it in names)):
                raise self.database.foreign()
            book, title, story, dice, _ = self._record(id) or _HIDDEN
            id = id.removeprefix(_UNDONE_PREFIX)
            entries.append(Entry(id, time, book, title, story, dice, tuple(map(os.fsdecode, names))))
        return entries

    def last_id(self, path: Path) -> object:
        query = f"SELECT id FROM sheets JOIN entries USING (number) WHERE name = ? AND {_DONE} ORDER BY number DESC"
        return next((id for (id,) in self._rows(f"{query} LIMIT 1", os.fsencode(path.name))), None)

    def sheets(self, id: str) -> list[Path]:
        query = "SELECT name FROM sheets JOIN entries USING (number) WHERE id = ? ORDER BY sheets.rowid"
        try:
            return [self.folder / sheet_name(name) for (name,) in self._rows(query, id)]
        except ValueError:
            raise self.database.foreign() from None

    def is_saved(self, id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM entries WHERE id = ? AND NOT pending", id))

    def folders(self, id: str) -> list[Path]:
        """All that the entry spans, with the one that decides last."""
        rows = self._rows("SELECT CAST(folders AS BLOB) FROM entries WHERE id = ?", id)
        names = (rows[0][0] or b"").split(b"\0") if rows else []
        return [as_spelt(Path(os.path.normpath(self.folder / os.fsdecode(name)))) for name in names]

    def reversals(self, id: str) -> list[Reversal]:
        if record := self._record(id):
            return record.reversals
        raise HouseruleError(
            f"A run in {self.folder} has a private sheet, and can be taken back only by the account that saved it."
        )

    def restored(self, reversal: Reversal, content: bytes | None) -> bytes | None:
        """What a sheet was before, given what it is after. None if it was new. Only a copy is ever deleted."""
        try:
            before = reversal.patch and reversal.patch.apply(content or b"")
            document = Document(content or before or b"", "")
            if document.gave("format") if content else document.gave("copy_of") and is_copy_name(reversal.name):
                return before
        except (HouseruleError, ValueError):
            pass
        raise self.database.foreign()

    def redone(self, reversal: Reversal, content: bytes | None) -> bytes | None:
        """As `restored`, for an entry that is undone. It gives a saved sheet, or None for a copy."""
        try:
            saved = reversal.patch and reversal.patch.apply(content or b"")
            if Document(saved or content or b"", "").gave("format" if saved else "copy_of"):
                return saved
        except (HouseruleError, ValueError):
            pass
        raise self.database.foreign()

    def _record(self, id: str) -> Record | None:
        """None if it is private, and not ours to read."""
        data, private = self._rows("SELECT record, private FROM entries WHERE id = ?", id)[0]
        if private is not None:
            database = self._private_file(private)
            if not (rows := database and database.rows("SELECT record FROM records WHERE id = ?", id)):
                return None
            data = rows[0][0]
        try:
            return Record.from_bytes(data)
        except ValueError:
            raise self.database.foreign() from None

    # Private files

    def _private_file(self, name: object) -> Database | None:
        if not isinstance(name, str) or not _PRIVATE_NAME.fullmatch(name):
            raise self.database.foreign()
        if name not in self._private and os.access(self.folder / name, os.R_OK):
            self._private[name] = Database(self.folder / name)
            self._private[name].require(_PRIVATE_SCHEMA)
        return self._private.get(name)

    def _keep_private(self, id: str, record: Record, sheets: Sequence[Path]) -> str | None:
        """Gives the name of the file that it put the record in, or None if the journal itself may have it."""
        access = shared_by(sheets, self.folder)
        if access.lets_read(Access.of(self.database.path.stat())):
            return None
        path = self.folder / f"{FILE_NAME}.{access.owner}-{access.group}-{access.mode:o}"
        if not os.path.lexists(path):
            path.touch(0o600, exist_ok=False)
        if database := self._private_file(path.name):
            access.give_to(path)
        if not database or not access.lets_read(now := Access.of(path.stat())) or now.owner != access.owner:
            raise HouseruleError(f"A sheet is private, but {path} can't be made so. See to its owner and permissions.")
        database.rows("INSERT INTO records VALUES (?, ?)", id, record.to_bytes())
        return path.name

    def _hide_past(self, sheet: Path) -> None:
        """For a sheet that has been made private since its earlier saves."""
        query = "SELECT id FROM sheets JOIN entries USING (number) WHERE name = ? AND private IS NULL"
        if not shared_by([sheet], self.folder).lets_read(Access.of(self.database.path.stat())):
            for (id,) in self._rows(query, os.fsencode(sheet.name)):
                private = self._keep_private(id, self._record(id) or _HIDDEN, [sheet])
                self._rows("UPDATE entries SET record = NULL, private = ? WHERE id = ?", private, id)

    # Writing

    def add(self, entry: Entry, changes: Sequence[Change], next_order: int, mark: int = 1) -> None:
        """As pending. `changes` has those of every folder."""
        own, paths = [it for it in changes if it.path.parent == self.folder], [it.path for it in changes]
        reversals = [Reversal.of(it) for it in own if it.before != it.after]
        record = Record(entry.book, entry.title, entry.story, entry.dice, reversals)
        folders = b"\0".join(os.fsencode(way_to(it, self.folder)) for it in sorted({it.parent for it in paths}))
        if private := self._keep_private(entry.id, record, paths):
            for change in own:
                self._hide_past(change.path)
        self._insert((entry.id, mark, folders, next_order, entry.time), [it.path for it in own], record, private)
        self._commit()

    def add_undone(self, entry: Entry, changes: Sequence[Change]) -> None:
        """`changes` are those that undoing it is about to make."""
        self._delete([undone_id(entry.id)])
        self.add(entry._replace(id=undone_id(entry.id)), changes, self.next_order(entry.id), _UNDONE)

    def drop_undone(self) -> None:
        self._delete([id for (id,) in self._rows(f"SELECT id FROM entries WHERE pending = {_UNDONE}")])

    def _delete(self, ids: Sequence[object]) -> None:
        for id in ids:
            for (private,) in self._rows("SELECT private FROM entries WHERE id = ? AND private IS NOT NULL", id):
                self._private_file(private)
            self._rows("DELETE FROM sheets WHERE number IN (SELECT number FROM entries WHERE id = ?)", id)
            self._rows("DELETE FROM entries WHERE id = ?", id)
        if ids:
            self.database.commit()
            for database in filter(Database.is_writable, self._private.values()):
                for id in ids:
                    database.rows("DELETE FROM records WHERE id = ?", id)
                database.commit()

    def _insert(self, columns: tuple[object, ...], sheets: list[Path], record: Record, private: str | None) -> None:
        kept = (None, private) if private else (record.to_bytes(), None)
        self._rows("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *columns, *kept)
        [(number,)] = self._rows("SELECT last_insert_rowid()")
        for sheet in sheets:
            self._rows("INSERT INTO sheets VALUES (?, ?)", number, os.fsencode(sheet.name))

    def mark(self, id: str, pending: bool) -> None:
        self._rows("UPDATE entries SET pending = ? WHERE id = ?", pending, id)
        self._commit()

    def take_back(self, id: str) -> None:
        contents, edited = {}, []
        for reversal in self.reversals(id):
            path = self.folder / reversal.name
            content = _whole_content(path, reversal)
            if fingerprint(content) == reversal.after:
                contents[path] = self.restored(reversal, content)
            elif fingerprint(content) != reversal.before:
                edited.append(reversal.name)
        replace_all(contents)
        self._delete([id])
        if edited:
            raise HouseruleError(
                f"A save or undo in {self.folder} was cut short, and that run has now been taken back; but not from "
                f"{listed(edited, 'and')}, which changed since. See that it is right, and then try again."
            )

    def recover(self, root: Path | None) -> None:
        for (id,) in self._rows("SELECT id FROM entries WHERE pending = 1 AND id IS NOT NULL"):
            decider = self.folders(id)[-1]
            if root and not is_within(decider, root):
                raise HouseruleError(
                    f"A save that included sheets outside {root} was cut short. "
                    "Run `houserule log` on any sheet here to settle it."
                )
            saved = False
            if has_journal(decider) and not decider.samefile(self.folder):
                with closing(Journal(decider)) as other:
                    saved = other.is_saved(id)
            if saved:
                self.mark(id, pending=False)
            else:
                self.take_back(id)


def _whole_content(path: Path, reversal: Reversal) -> bytes | None:
    """Finishes a copy from the sheet's draft, if one was cut short, and clears the draft away."""
    content, known = content_of(path), (reversal.before, reversal.after)
    if content is not None and fingerprint(content) not in known:
        draft = content_of(draft_of(path))
        if draft is not None and fingerprint(draft) in known and draft.startswith(content):
            overwrite(path, content := draft)
    draft_of(path).unlink(missing_ok=True)
    return content
