"""In the browser this is `sitecustomize`, which Python imports before Pyodide has set itself up.

There every module is compiled from its source at each start, which is most of the wait for the first roll. This spares
what it can. It leans on Pyodide's insides, which is safe only because `runtime.py` pins them.
"""

import _pickle
import gc
import os
import sys
from importlib import import_module
from zipimport import zipimporter


def _file_name(self: zipimporter, fullname: str) -> str:
    """The standard library's own way compiles the module, and it is then compiled again to be run."""
    ending = "/__init__.py" if self.is_package(fullname) else ".py"
    return f"{self.archive}/{self.prefix}{fullname.rpartition('.')[2]}{ending}"


def _put_off(name: str, **taken_at_start: object) -> None:
    """The module is really imported only if something else in it is used."""

    def find(attribute: str) -> object:
        if attribute.startswith("__"):  # As each `from` asks for `__path__`.
            raise AttributeError(attribute)
        if sys.modules[name] is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    sys.modules[name] = stand_in = type(sys)(name)
    vars(stand_in).update(taken_at_start, __getattr__=find)


def _nothing() -> None:
    pass


if sys.platform == "emscripten":
    gc.disable()  # Until the book is loaded: imports leave no garbage worth looking for.
    zipimporter.get_filename = _file_name
    _put_off("ipaddress")
    _put_off("tempfile")
    _put_off("traceback", print_exception=sys.__excepthook__)
    # The rest of `pickle` is the same again, in Python.
    _put_off("pickle", Pickler=_pickle.Pickler, Unpickler=_pickle.Unpickler, loads=_pickle.loads)
    # Templates are compiled at export.
    _put_off("jinja2.compiler", CodeGenerator=None, generate=None)
    _put_off("jinja2.bccache", BytecodeCache=None, FileSystemBytecodeCache=None, MemcachedBytecodeCache=None)
    _put_off("jinja2.lexer", Lexer=None, TokenStream=None, get_lexer=None)
    _put_off("jinja2.parser", Parser=None)
    here = import_module("pathlib").Path(__file__).parent
    _put_off("pyodide._package_loader", SITE_PACKAGES=here, DSO_DIR=here, init_loaded_packages=_nothing)
    if not os.environ["PAUSES"]:  # Only a Python that pauses in its work needs an event loop.
        _put_off("asyncio", get_event_loop=None)
        _put_off("pyodide.webloop", _initialize_event_loop=_nothing)
