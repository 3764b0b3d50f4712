"""A folder's sheets and journal, to give to someone else."""

from pathlib import Path

from .document import Document
from .errors import reported
from .journal import FILE_NAME as JOURNAL_FILE
from .journal import has_journal, opened

__all__ = ["JOURNAL_FILE", "journal_of", "without_notes"]


def without_notes(content: bytes, name: str) -> bytes:
    """Comments are notes too."""
    document = Document(content, name)
    document.remove(("notes",))
    document.remove_comments()
    return document.to_bytes()


def journal_of(folder: Path) -> bytes | None:
    """With no save half done. The records of private sheets are in other files, so it has only their times."""
    if not has_journal(folder):
        return None
    with reported(f"read the journal of {folder}"), opened(folder, folder) as journal:
        journal.database.commit()
        return journal.database.connection.serialize()
