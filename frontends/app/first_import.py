"""In the browser this is `sitecustomize`, which Python imports before Pyodide has set itself up.

There every module is compiled from its source at each start, which is most of the wait for the first roll. This spares
what it can. It leans on Pyodide's insides, which is safe only because `runtime.py` pins them.
"""

import gc
import os
import sys
from importlib import import_module
from zipimport import zipimporter


def _file_name(self: zipimporter, fullname: str) -> str:
    """The standard library's own way compiles the module, and it is then compiled again to be run."""
    ending = "/__init__.py" if self.is_package(fullname) else ".py"
    return f"{self.archive}/{self.prefix}{fullname.rpartition('.')[2]}{ending}"


def _leave_out(name: str, **used_at_start: object) -> None:
    sys.modules[name] = module = type(sys)(name)
    vars(module).update(used_at_start)


if sys.platform == "emscripten":
    gc.disable()  # Until the book is loaded: imports leave no garbage worth looking for.
    zipimporter.get_filename = _file_name
    here = import_module("pathlib").Path(__file__).parent
    _leave_out("pyodide._package_loader", SITE_PACKAGES=here, DSO_DIR=here, init_loaded_packages=lambda: None)
    if not os.environ["PAUSES"]:  # Only a Python that pauses in its work needs an event loop.
        _leave_out("asyncio", get_event_loop=None)
        _leave_out("pyodide.webloop", _initialize_event_loop=lambda: None)
