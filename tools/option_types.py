#!/usr/bin/env python3
"""Prints the types of the Python package's options, from the table of the library that has been built.

usage: option_types.py BUILD > python/wavecnt/_option_types.py
"""
import ctypes
import json
import sys
from pathlib import Path
from typing import Any

OPENING = '''\
"""The options of each call, for type checkers. tools/option_types.py writes this from the library's table."""
from __future__ import annotations

import os
from typing import Any, Mapping, Sequence, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Sequence[str]]
'''
TYPES = {"flag": "bool", "integer": "int", "number": "float", "text": "str", "choice": "str", "sizes": "int | Sequence[int]",
         "names": "Names", "path": "Path", "paths": "Path | Sequence[Path]", "settings": "Mapping[Any, int | str] | Names",
         "arguments": "Mapping[Any, Any] | Names", "buffers": "Mapping[Any, Any] | Names",
         "macros": "Mapping[str, float | str] | Names", "file": "Path | Mapping[str, Any]"}


class Bytes(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("size", ctypes.c_size_t)]


def commands_of(build: Path) -> Any:
    """Not through the package, which needs the file that this writes."""
    library = ctypes.CDLL(str(build.resolve() / "library/libwavecnt.so"))
    library.wavecnt_call.restype = ctypes.c_void_p
    library.wavecnt_get.restype = Bytes
    reply = ctypes.c_void_p(library.wavecnt_call(b'{"command": "describe"}', None, ctypes.c_size_t(0), None))
    return json.loads(library.wavecnt_get(reply, b"/result/commands").data)


def main(build: Path) -> None:
    print(OPENING, end="")
    for command, options in commands_of(build).items():
        print(f"\n\nclass {command.capitalize()}Options(TypedDict, total=False):\n    name: str")
        for name, option in options.items():
            print(f"    {name}: {TYPES[option['type']]}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
