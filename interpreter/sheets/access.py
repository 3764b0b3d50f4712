"""Who may read and write a file, in POSIX's terms. On Windows every file looks open to all, and follows its folder."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from pathlib import Path
from typing import NamedTuple, Self

_GROUP, _OTHERS = 0o070, 0o007


class Access(NamedTuple):
    owner: int
    group: int
    mode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode))

    def give_to(self, path: Path) -> bool:
        """As far as this account may. Gives whether that was all the way. No other group gets this one's rights."""
        if sys.platform != "win32":
            for owner, group in ((-1, self.group), (self.owner, -1)):
                with suppress(OSError):
                    os.chown(path, owner, group)
        as_others = self.mode & ~_GROUP | (self.mode & _OTHERS) << 3
        with suppress(OSError):  # A memory stick may have no permissions.
            os.chmod(path, self.mode if path.stat().st_gid == self.group else as_others)
        return self.of(path.stat()) == self

    def lets_read(self, other: "Access") -> bool:
        """Whether the group and the others that may read a file with the `other` access may read one with this."""
        if self.mode & stat.S_IROTH:
            return True
        group_may = bool(self.mode & stat.S_IRGRP) and self.group == other.group
        return not other.mode & stat.S_IROTH and (group_may or not other.mode & stat.S_IRGRP)


def for_journal(folder: Path) -> Access:
    """Whoever may list a folder may read its journal, and whoever may replace its sheets may write it."""
    access = Access.of(folder.stat())
    return access._replace(mode=access.mode & (0o644 if access.mode & stat.S_ISVTX else 0o666) | 0o600)


def shared_by(sheets: Sequence[Path], folder: Path) -> Access:
    """For a file of ours in `folder`, which only those may read who may read all of the sheets."""
    files = [_of_sheet(it) for it in sheets]
    for between in {it for sheet in sheets for it in sheet.parents} - {folder, *folder.parents}:
        above = Access.of(between.stat())  # To read a file one must also be let through the folders above it.
        files.append(above._replace(mode=(above.mode & 0o111) * 0o6))
    private = [it for it in files if not it.mode & stat.S_IROTH]
    owners, groups = {it.owner for it in private}, {it.group for it in private}
    mode = reduce(and_, (it.mode for it in private), 0o666)
    owner = 0 if sys.platform in ("win32", "emscripten") else os.geteuid()
    if owner == 0 and len(owners) == 1:  # The administrator acts for the sheets' owner.
        [owner] = owners
    return Access(owner, min(groups, default=0), (mode if len(groups) < 2 else 0) | 0o600)


def _of_sheet(sheet: Path) -> Access:
    """For one that isn't there, what a new file would get. Its folder must be locked."""
    with suppress(FileNotFoundError):
        return Access.of(sheet.stat())
    probe = sheet.with_name(".houserule.db.new")
    probe.unlink(missing_ok=True)
    probe.touch(exist_ok=False)
    access = Access.of(probe.stat())
    probe.unlink()
    return access
