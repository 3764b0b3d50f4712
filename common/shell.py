"""Commands for the user to paste, quoted for their shell."""

import os
import re
import shlex
import sys

_PLAIN_ON_WINDOWS = r"--[a-z-]+|[\w./\\][\w./\\:=+-]*"
_SPECIAL_IN_DOUBLE_QUOTES = r'["“”„$`%]|\\\Z'


def command_line(*words: str) -> str:
    """`houserule` and the words."""
    return " ".join(map(quoted, ["houserule", *words]))


def quoted(word: str) -> str:
    """On Windows, nearly every word has a form that cmd.exe and PowerShell read alike: `"3 turns"`."""
    if sys.platform != "win32" or "MSYSTEM" in os.environ:  # Git Bash sets that.
        return shlex.quote(word)
    if re.fullmatch(_PLAIN_ON_WINDOWS, word):
        return word
    if not re.search(_SPECIAL_IN_DOUBLE_QUOTES, word):
        return f'"{word}"'
    return _for_cmd(word) if "PROMPT" in os.environ else _for_powershell(word)  # cmd.exe sets that.


def _for_cmd(word: str) -> str:
    """A `%` can be escaped only outside quotes. A quote is doubled, as are the backslashes that come before one."""
    parts = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(part and f'"{part}"' for part in parts)


def _for_powershell(word: str) -> str:
    """It takes curly quotes for straight ones."""
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
