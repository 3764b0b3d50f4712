"""Files as a text that may stand anywhere in HTML. `static/bundle.js` reads it."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping


def bundled(files: Mapping[str, bytes]) -> str:
    """A line of JSON with each file's path and size, and then their bytes; all in gzip, and that in base 64."""
    index = json.dumps([[path, len(content)] for path, content in files.items()])
    return b64encode(gzip.compress(b"".join([index.encode(), b"\n", *files.values()]), 6, mtime=0)).decode()
