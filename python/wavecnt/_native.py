"""Calls the library that lies beside this file. ctypes releases the GIL meanwhile."""
from __future__ import annotations

import codecs
import ctypes
import json
import os
from pathlib import Path
from typing import Any, Mapping, Protocol, Sequence, Union


class InputError(ValueError):
    """The code cannot be read, or an option is wrong. The message names the file and line."""


class TritonKernel(Protocol):
    """What triton.compile returns, or a launch."""

    @property
    def asm(self) -> Mapping[str, Any]: ...

    @property
    def metadata(self) -> Any: ...


Code = Union[str, bytes, bytearray, memoryview, "os.PathLike[str]", TritonKernel]

_Strings = ctypes.POINTER(ctypes.c_void_p)
_Sizes = ctypes.POINTER(ctypes.c_size_t)
_library = ctypes.CDLL(str(Path(__file__).with_name("libwavecnt.so")))
_library.wavecnt_python_call.argtypes = [ctypes.POINTER(ctypes.c_char_p), _Sizes, ctypes.c_size_t, _Strings, _Sizes]
_library.wavecnt_python_call.restype = ctypes.c_void_p
_library.wavecnt_python_free.argtypes = [ctypes.c_void_p]
_library.wavecnt_python_free.restype = None


def _input_of(code: Code, name: str) -> tuple[dict[str, Any], bytes, bytes]:
    """What the request says of it, its name, and its bytes."""
    if isinstance(code, str):
        return {}, os.fsencode(name), code.encode("utf-8", "surrogateescape")
    if isinstance(code, (bytes, bytearray, memoryview)):
        return {}, os.fsencode(name), bytes(code)
    if isinstance(code, os.PathLike):
        path = os.fsencode(code)
        return {"is_path": True}, b"./-" if path == b"-" else path, b""
    if not hasattr(code, "asm") or not hasattr(code, "metadata"):
        raise TypeError(f"code is a str, bytes, a path or a compiled Triton kernel, not {type(code).__name__}")
    if "amdgcn" not in code.asm:
        raise InputError("this Triton kernel was not compiled for an AMD GPU")
    metadata = code.metadata
    stored = {"name": metadata.name, "num_warps": metadata.num_warps, "warp_size": metadata.target.warp_size, "shared": metadata.shared}
    return {"triton": stored, "ir": code.asm.get("ttgir", "")}, os.fsencode(f"<{metadata.name}>"), code.asm["amdgcn"].encode()


def call(command: str, codes: Sequence[Code], options: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
    names = [options.pop("name", "<code>")] if len(codes) < 2 else ["<old>", options.pop("name", "<new>")]
    inputs = [_input_of(code, name) for code, name in zip(codes, names)]
    request = {"command": command, "options": options, "inputs": [about for about, _, _ in inputs]}
    parts = [json.dumps(request).encode(), *(part for _, name, data in inputs for part in (name, data))]
    replies, sizes = (ctypes.c_void_p * 2)(), (ctypes.c_size_t * 2)()
    owner = _library.wavecnt_python_call((ctypes.c_char_p * len(parts))(*parts), (ctypes.c_size_t * len(parts))(*map(len, parts)),
                                         len(parts), replies, sizes)
    try:
        encoded, text = (ctypes.string_at(reply or 0, size) for reply, size in zip(replies, sizes))
        result = json.loads(encoded)
    finally:
        _library.wavecnt_python_free(owner)
    if "error" in result:
        raise InputError(result["error"])
    return result, text


def text_of(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16") if is_wide else data.decode("utf-8", "surrogateescape")
