"""Calls the library that lies beside this file, through its C entry. ctypes releases the GIL meanwhile."""
from __future__ import annotations

import ctypes
import json
import threading
from pathlib import Path
from typing import Any, Callable, NamedTuple, Sequence, TypeVar

_Result = TypeVar("_Result")

_BAD_INPUT = 2
_POLL_SECONDS = 0.05  # Not every interruption wakes a thread that waits: that of _thread.interrupt_main does not.
_SECONDS_TO_STOP = 1.0  # A job that is blocked on a pipe cannot stop, and is left behind.


class InputError(ValueError):
    """The code cannot be read, or an option is wrong. The message names the file and line."""


class Reply(NamedTuple):
    result: dict[str, Any]  # With the status and the notes.
    text: bytes


class Array(NamedTuple):
    address: int
    size: int
    type: str  # Empty for raw bytes.
    writable: bool
    owner: Any  # The memory stays where it is while this lives.


class _Bytes(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("size", ctypes.c_size_t)]


_library = ctypes.CDLL(str(Path(__file__).with_name("libwavecnt.so")))
_library.wavecnt_call.argtypes = [ctypes.c_char_p, ctypes.POINTER(_Bytes), ctypes.c_size_t, ctypes.POINTER(ctypes.c_int)]
_library.wavecnt_call.restype = ctypes.c_void_p
_library.wavecnt_get.argtypes = [ctypes.c_void_p, ctypes.c_char_p]
_library.wavecnt_get.restype = _Bytes
_library.wavecnt_free.argtypes = [ctypes.c_void_p]
_library.wavecnt_free.restype = None


def _get(reply: int | None, pointer: bytes) -> bytes:
    part = _library.wavecnt_get(reply, pointer)
    if part.data is None:
        raise MemoryError("wavecnt has no memory for its reply")
    return ctypes.string_at(part.data, part.size)


def _view_of(data: bytes | Array) -> _Bytes:
    if isinstance(data, bytes):
        return _Bytes(ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), len(data))
    return _Bytes(data.address, data.size)


def call(request: dict[str, Any], attached: Sequence[bytes | Array] = (), stop: ctypes.c_int | None = None) -> Reply:
    views = (_Bytes * len(attached))(*map(_view_of, attached))
    reply = _library.wavecnt_call(json.dumps(request).encode(), views, len(views), stop)
    try:
        status = int(_get(reply, b"/status"))
        if status == _BAD_INPUT:
            raise InputError(_get(reply, b"/error").decode(errors="replace"))
        result = {**json.loads(_get(reply, b"/result")), "status": status, "notes": json.loads(_get(reply, b"/notes"))}
        return Reply(result, _get(reply, b"/text"))
    finally:
        _library.wavecnt_free(reply)


def interruptibly(work: Callable[[ctypes.c_int], _Result]) -> _Result:
    """Python handles signals only in its main thread, and only between calls to C. So that thread hands the work to another and
    waits. If a handler raises, as that of Ctrl-C does, the work is told to stop through the flag that it was given."""
    stop = ctypes.c_int(0)
    if threading.current_thread() is not threading.main_thread():
        return work(stop)
    results: list[_Result] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work(stop))
        except BaseException as error:
            errors.append(error)
        done.set()

    thread = threading.Thread(target=run, name="wavecnt", daemon=True)
    try:
        thread.start()
        while not done.wait(_POLL_SECONDS):
            pass
    finally:
        stop.value = 1
        if thread.is_alive():
            thread.join(_SECONDS_TO_STOP)
    if errors:
        raise errors.pop()
    return results[0]
