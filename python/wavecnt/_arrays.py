"""Finds the memory of an array, by the buffer protocol or by DLPack, with no copy and no other package."""
from __future__ import annotations

import ctypes
import mmap
import numbers
from typing import Any

from ._native import Array, InputError

_HOST_DEVICES = (1, 3, 11)  # DLPack's CPU, and the pinned memory of CUDA and of ROCm.
_READ_ONLY, _COPIED = 1, 2
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 4: "bf"}
_DLPACK_TYPES = {6: "bool", 10: "fp8", 11: "fp8fnuz", 12: "bf8", 13: "bf8fnuz"}
_DLPACK_COMPLEX = 5
_FORMAT_KINDS = {**dict.fromkeys("bhilqn", "i"), **dict.fromkeys("BHILQN", "u"), **dict.fromkeys("efd", "f")}


class _Buffer(ctypes.Structure):
    """Py_buffer."""
    _fields_ = [("buf", ctypes.c_void_p), ("obj", ctypes.c_void_p), ("len", ctypes.c_ssize_t), ("itemsize", ctypes.c_ssize_t),
                ("readonly", ctypes.c_int), ("ndim", ctypes.c_int), ("others", ctypes.c_void_p * 5)]


class _Tensor(ctypes.Structure):
    """DLTensor, with which a DLManagedTensor starts."""
    _fields_ = [("data", ctypes.c_void_p), ("device_type", ctypes.c_int32), ("device_id", ctypes.c_int32), ("ndim", ctypes.c_int32),
                ("code", ctypes.c_uint8), ("bits", ctypes.c_uint8), ("lanes", ctypes.c_uint16), ("shape", ctypes.POINTER(ctypes.c_int64)),
                ("strides", ctypes.POINTER(ctypes.c_int64)), ("byte_offset", ctypes.c_uint64)]


class _VersionedTensor(ctypes.Structure):
    """DLManagedTensorVersioned."""
    _fields_ = [("major", ctypes.c_uint32), ("minor", ctypes.c_uint32), ("context", ctypes.c_void_p), ("deleter", ctypes.c_void_p),
                ("flags", ctypes.c_uint64), ("tensor", _Tensor)]


def _python_function(name: str, result: Any, *parameters: Any) -> Any:
    """With a prototype of its own, since other packages set those of ctypes.pythonapi."""
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_get_buffer = _python_function("PyObject_GetBuffer", ctypes.c_int, ctypes.py_object, ctypes.POINTER(_Buffer), ctypes.c_int)
_release_buffer = _python_function("PyBuffer_Release", None, ctypes.POINTER(_Buffer))
_capsule_name = _python_function("PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object)
_capsule_pointer = _python_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)


def is_array(value: Any) -> bool:
    """NumPy's scalars have the buffer protocol too."""
    if isinstance(value, (str, numbers.Number)) or not hasattr(value, "__len__") and hasattr(value, "item"):
        return False
    if hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__"):
        return True
    try:
        memoryview(value)
    except TypeError:
        return False
    return True


def _not_contiguous(name: Any) -> InputError:
    return InputError(f"the array for {name} is not contiguous; give a contiguous copy, or, if the kernel takes strides, "
                      "the array that this is a view of")


def _of_buffer(name: Any, view: memoryview) -> Array:
    if not view.c_contiguous:
        raise _not_contiguous(name)
    if view.format[0] in ">!" and view.itemsize > 1:
        raise InputError(f"the array for {name} is big-endian, and the GPU is not")
    code = view.format.lstrip("@=<>!")
    if code.startswith("T{") or isinstance(view.obj, (bytes, bytearray, mmap.mmap)) and code == "B" or code == "c":
        element = ""
    elif code == "?":
        element = "bool"
    elif code.lstrip("Z") in _FORMAT_KINDS:
        element = f"{_FORMAT_KINDS[code[-1]]}{8 * view.itemsize // len(code)}"  # A complex number is two floats.
    else:
        raise InputError(f"the array for {name} has the format {view.format!r}, which is not of numbers that a GPU has")
    if view.nbytes == 0:
        return Array(0, 0, element, not view.readonly, view)
    buffer = _Buffer()
    _get_buffer(view, buffer, 0)
    address = buffer.buf
    _release_buffer(buffer)
    return Array(address, view.nbytes, element, not view.readonly, view)


def _element_of(tensor: _Tensor) -> str:
    if tensor.code == _DLPACK_COMPLEX:
        return f"f{tensor.bits // 2}"
    if tensor.code in _DLPACK_KINDS and tensor.bits >= 8:
        return f"{_DLPACK_KINDS[tensor.code]}{tensor.bits}"
    return _DLPACK_TYPES.get(tensor.code, "")


def _of_dlpack(name: Any, value: Any) -> Array:
    """The capsule is kept and not consumed, so its own destructor gives the tensor back."""
    try:
        capsule = value.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = value.__dlpack__()
    kind = _capsule_name(capsule)
    if kind == b"dltensor_versioned":
        versioned = _VersionedTensor.from_address(_capsule_pointer(capsule, kind))
        tensor, flags = versioned.tensor, versioned.flags
    else:
        tensor, flags = _Tensor.from_address(_capsule_pointer(capsule, b"dltensor")), 0
    count, is_dense = 1, True
    for dimension in reversed(range(tensor.ndim)):
        if tensor.strides and tensor.shape[dimension] > 1 and tensor.strides[dimension] != count:
            is_dense = False
        count *= tensor.shape[dimension]
    if count > 0 and not is_dense:
        raise _not_contiguous(name)
    size = (count * tensor.bits * tensor.lanes + 7) // 8
    return Array((tensor.data or 0) + tensor.byte_offset, size, _element_of(tensor), not flags & (_READ_ONLY | _COPIED), (value, capsule))


def array_of(name: Any, value: Any) -> Array:
    """Raises InputError if a kernel cannot use it as it lies."""
    if hasattr(value, "__dlpack_device__"):
        is_on_host = value.__dlpack_device__()[0] in _HOST_DEVICES
    else:
        is_on_host = not hasattr(value, "__cuda_array_interface__")
    if not is_on_host:
        raise InputError(f"the array for {name} is on a GPU, and wavecnt runs on the CPU; give a copy there, as tensor.cpu() is")
    try:
        view = memoryview(value)
    except (TypeError, ValueError, BufferError):
        pass
    else:
        return _of_buffer(name, view)
    try:
        # PyTorch exports no tensor that needs a gradient. Its detached twin has the same memory.
        return _of_dlpack(name, value.detach() if getattr(value, "requires_grad", False) else value)
    except (AttributeError, BufferError, RuntimeError, TypeError) as error:
        raise InputError(f"the array for {name} does not share its memory ({error}); give a view of it as unsigned integers") from error
