"""Saving to several sheets or none, retelling it, undoing and redoing it. journal.py says how each goes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from ...common.problems import HouseruleError
from .disk import SheetPath, content_of, is_within, locate, missing, real_path, replace_all
from .errors import reported
from .journal import Journal, has_journal, opened, undone_id
from .records import Change, Entry, fingerprint


@contextmanager
def _locked(folders: list[Path], root: Path | None) -> Iterator[dict[Path, Journal]]:
    """Always in one order, so that no two programs wait for each other."""
    with ExitStack() as stack:
        yield {folder: stack.enter_context(opened(folder, root)) for folder in sorted(folders)}


def new_entry(book: str, title: str, story: str, dice: list[int], sheets: Sequence[Path]) -> Entry:
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    return Entry(os.urandom(8).hex(), time, book, title, story, dice, tuple(it.name for it in sheets))


class Transaction:
    """The locks for one save. While they are held, no other program saves to these folders."""

    def __init__(self, journals: Iterable[Journal]) -> None:
        self.journals, self.begun, self.saved = list(journals), False, False

    def next_order(self) -> int:
        return max(journal.next_order() for journal in self.journals)

    def commit(self, entry: Entry, changes: Sequence[Change], next_order: int, is_redo: bool = False) -> None:
        """`changes` has each file that was locked, changed or not. Each one's `before` is what it holds now."""
        changed = [it for it in changes if it.before != it.after]
        _require_writable(it.path for it in changed if it.before is not None)
        self.begun = True
        for journal in self.journals:
            if not is_redo:
                journal.drop_undone()
            journal.add(entry, changes, next_order)
        replace_all({it.path: it.after for it in changed})
        for journal in reversed(self.journals):
            journal.mark(entry.id, pending=False)
            self.saved = True


@contextmanager
def saving(files: Mapping[Path, str], root: Path | None) -> Iterator[Transaction]:
    """`files` has what to call each. If the save fails partway, the files are put back."""
    folders, transaction = sorted({it.parent for it in files}), Transaction([])
    try:
        with reported(f"save {', '.join(files.values())}"), _locked(folders, root) as journals:
            yield (transaction := Transaction(journals.values()))
    except (HouseruleError, KeyboardInterrupt):
        # Opening the journals settles what was left. If that fails too, the next command does it.
        with suppress(HouseruleError), reported(""), _locked(folders if transaction.begun else [], root):
            pass
        if not transaction.saved:
            raise


def _require_writable(paths: Iterable[Path]) -> None:
    for path in paths:
        if not os.access(path, os.W_OK):
            raise HouseruleError(f"{path} is read-only, so no sheet was changed.")


def log(sheet: SheetPath, *, last: int | None = None, within: SheetPath | None = None) -> list[Entry]:
    """The saved runs of a sheet or a whole folder, or the `last` few, oldest first. `within` is as `Book.within`."""
    path, name, is_folder = _located(sheet, within)
    entries = []
    with reported(f"read the log of {sheet}"):
        if has_journal(path.parent):
            with opened(path.parent, _root(within)) as journal:
                entries = journal.entries(None if is_folder else path, last)
        if not entries and not is_folder and content_of(path) is None:
            raise missing(path, name)
    return entries


def _located(given: SheetPath, within: SheetPath | None) -> tuple[Path, str, bool]:
    """As `locate`, and whether it is a folder. Then the path is of some file in that."""
    if os.path.isdir(Path(within or "", given)):
        return locate(Path(given, "any.toml"), within)[0], os.fspath(given), True
    return *locate(given, within), False


def _root(folder: SheetPath | None) -> Path | None:
    return None if folder is None else real_path(folder)


def undo(sheet: SheetPath, *, only: str | None = None, within: SheetPath | None = None) -> tuple[Entry, list[Path]]:
    """Takes back all of the last run saved to a sheet or in a folder; with `only`, if that is its `id`."""
    (path, name, is_folder), root = _located(sheet, within), _root(within)
    folders = [path.parent]
    if not log(name, last=1, within=within):
        raise HouseruleError(f"There is nothing to undo for {name}.")
    with reported(f"undo the last save of {name}"):
        while True:
            with _locked(folders, root) as journals:
                entries = journals[path.parent].entries(None if is_folder else path, 1)
                if not entries or only not in (None, entries[0].id):
                    raise HouseruleError(f"The last save of {name} is no longer that one, so nothing was undone.")
                spanned = _spanned(journals[path.parent], entries[0].id, entries[0], root)
                if spanned == folders:
                    return entries[0], _take_back([journals[it] for it in folders], entries[0])
            folders = spanned


def _spanned(journal: Journal, id: str, entry: Entry, root: Path | None) -> list[Path]:
    folders = journal.folders(id)
    folders = list(dict.fromkeys(folders if journal.folder in folders else [*folders, journal.folder]))
    for folder in folders:
        if root and not is_within(folder, root):
            raise HouseruleError(
                f"`{entry.title}` included sheets outside this folder. Use `houserule undo` or `redo`."
            )
        if not has_journal(folder) or not is_within(folder, folder):
            raise _parted(entry, folder)
    return folders


def _parted(entry: Entry, folder: Path) -> HouseruleError:
    return HouseruleError(
        f"`{entry.title}` included sheets in {folder}, which has no record of it. Nothing was undone or redone."
    )


def _take_back(journals: list[Journal], entry: Entry) -> list[Path]:
    found, changes = [], {it: Change(it, None, None) for journal in journals for it in journal.sheets(entry.id)}
    for journal in journals:
        if not journal.is_saved(entry.id) or journal.folders(entry.id) != [it.folder for it in journals]:
            raise _parted(entry, journal.folder)
        for reversal in journal.reversals(entry.id):
            name, path = reversal.name, journal.folder / reversal.name
            if journal.last_id(path) not in (entry.id, None):
                [latest] = journal.entries(path, 1)
                raise HouseruleError(
                    f"`{entry.title}` also changed {name}, which `{latest.title}` has saved since. Undo {name} first."
                )
            if fingerprint(content := content_of(path)) != reversal.after:
                raise HouseruleError(
                    f"{name} has been edited or moved since `{entry.title}` was saved, and undoing would lose that. "
                    "Nothing was undone."
                )
            # A journal that can't do it is refused here, before any sheet is changed.
            changes[path] = Change(path, content, journal.restored(reversal, content))
            found.append(path)
    _require_writable(filter(os.path.lexists, found))
    for journal in journals:
        journal.add_undone(entry, list(changes.values()))
    for journal in journals:
        journal.mark(entry.id, pending=True)
    for journal in journals:
        journal.take_back(entry.id)
    return found


def last_undone(sheet: SheetPath, *, within: SheetPath | None = None) -> Entry | None:
    """The run that `redo` would save again."""
    path, _, is_folder = _located(sheet, within)
    if not has_journal(path.parent):
        return None
    with reported(f"read the log of {sheet}"), opened(path.parent, _root(within)) as journal:
        return next(iter(journal.entries(None if is_folder else path, 1, undone=True)), None)


def redo(sheet: SheetPath, *, only: str | None = None, within: SheetPath | None = None) -> tuple[Entry, list[Path]]:
    """Saves again the run that was last undone for a sheet or in a folder; with `only`, if that is its `id`."""
    (path, name, _), root = _located(sheet, within), _root(within)
    if not (entry := last_undone(sheet, within=within)):
        raise HouseruleError(f"There is nothing to redo for {name}. What is undone is kept only until the next save.")
    if only not in (None, entry.id):
        raise HouseruleError(f"The last undo of {name} is no longer that one, so nothing was redone.")
    with reported(f"redo the last undo of {name}"), opened(path.parent, root) as journal:
        folders = _spanned(journal, undone_id(entry.id), entry, root)
    with saving({folder / path.name: name for folder in folders}, root) as transaction:
        changes = [change for journal in transaction.journals for change in _redone(journal, entry, folders)]
        next_order = max(journal.next_order(undone_id(entry.id)) for journal in transaction.journals)
        transaction.commit(entry, changes, max(next_order, transaction.next_order()), is_redo=True)
    return entry, [it.path for it in changes if it.before != it.after]


def _redone(journal: Journal, entry: Entry, folders: list[Path]) -> list[Change]:
    id = undone_id(entry.id)
    if journal.is_saved(entry.id) or journal.folders(id) != folders:
        raise _parted(entry, journal.folder)
    changes = {path: Change(path, None, None) for path in journal.sheets(id)}
    for path in changes:
        if later := [it for it in journal.entries(path, 1, undone=True) if it.id != entry.id]:
            raise HouseruleError(f"`{entry.title}` came after `{later[0].title}`. Redo {path.name} first.")
    for reversal in journal.reversals(id):
        content = content_of(path := journal.folder / reversal.name)
        if fingerprint(content) != reversal.after or (content is None and os.path.lexists(path)):
            raise HouseruleError(
                f"{reversal.name} has been edited or moved since `{entry.title}` was undone, and redoing would lose "
                "that. Nothing was redone."
            )
        if reversal.name.startswith("."):  # A journal may be a stranger's, and some tools take orders from such files.
            raise HouseruleError(f"`{entry.title}` would write the hidden file {reversal.name}. Nothing was redone.")
        changes[path] = Change(path, content, journal.redone(reversal, content))
    return list(changes.values())
