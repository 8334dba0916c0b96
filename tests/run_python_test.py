"""wavecnt.run, on arrays of every kind."""
import array
import ctypes
import os
import signal
import sys
import threading
import time
import unittest
from pathlib import Path
from types import SimpleNamespace

import numpy
from black_box import WAVECNT, BlackBoxTest
from run_kernels import BARE, FAULTY, REVERSE, TRITON_GEMM, UNTYPED, X, echo, gemm_operands, triton_ir

if os.environ.get("WAVECNT_SANITIZE"):
    sys.exit(print("Python cannot load a library that needs a sanitizer's runtime"))
PACKAGE = str(Path(WAVECNT).parent / "python")
sys.path.append(PACKAGE)
import wavecnt  # noqa: E402

Y = 1.5 * X[:, ::-1]


class Tensor:
    """Has only DLPack, as PyTorch's has."""

    def __init__(self, data, device=1, requires_grad=False):
        self.data, self.device, self.requires_grad = data, device, requires_grad

    def __dlpack__(self, stream=None):
        if self.requires_grad:
            raise BufferError("use detach()")
        return self.data.__dlpack__()

    def __dlpack_device__(self):
        return self.device, 0

    def detach(self):
        return Tensor(self.data)


def reverse(x, y, code=REVERSE, **options):
    return wavecnt.run(code, grid=2, args={"x": x, "y": y, "scale": 1.5}, **options)


class ArrayTest(BlackBoxTest):
    def test_arrays_are_written_in_place(self):
        for wrap in (numpy.asarray, memoryview, Tensor, lambda data: Tensor(data, requires_grad=True)):
            whole = numpy.zeros((4, 256), numpy.float32)
            result = reverse(wrap(X), wrap(whole[1:3]))
            self.assertEqual((result.ok, result.run.finished, result.run.workgroups, result.findings), (True, True, 2, []))
            numpy.testing.assert_array_equal(whole, [0 * Y[0], *Y, 0 * Y[0]])
        for y in (bytearray(2048), array.array("f", bytes(2048)), (ctypes.c_float * 512)()):
            reverse(X.tobytes(), y)
            self.assertEqual(bytes(y), Y.tobytes())
        both = X.copy()
        reverse(both, both)
        numpy.testing.assert_array_equal(both, Y)

    def test_it_needs_no_numpy(self):
        self.write("k.s", REVERSE)
        script = (f"import array, pathlib, sys; sys.path.append({PACKAGE!r}); import wavecnt; x = array.array('f', range(256));"
                  "wavecnt.run(pathlib.Path('k.s'), args={'x': x, 'y': x, 'scale': 2}); print(x[0], 'numpy' in sys.modules)")
        self.assertEqual(self.call(sys.executable, "-B", "-c", script), "510.0 False\n")

    def test_an_array_that_a_kernel_cannot_use_is_refused(self):
        y, frozen = numpy.zeros_like(X), numpy.zeros_like(X)
        frozen.flags.writeable = False
        for x, out, reason in ((X, frozen, "writes to the array for y, which is read-only"), (X, bytes(2048), "read-only"),
                               (memoryview(y).toreadonly(), y, "shares memory"), (X.T, y, "x is not contiguous"),
                               (X, y[:, ::2], "y is not contiguous"), (X[::-1], y, "not contiguous"), (Tensor(X.T), y, "not contiguous"),
                               (Tensor(X, device=10), y, "on a GPU"), (SimpleNamespace(__cuda_array_interface__={}), y, "on a GPU"),
                               (X.astype(">f4"), y, "big-endian"), (X.astype(object), y, "not of numbers"),
                               (X.astype(float), y, "holds f64"),
                               (Tensor(X.astype("i4")), y, "holds i32"), (X.astype("u1"), y, "holds u8"),
                               (X.astype("M8[s]"), y, "does not share")):
            with self.subTest(reason), self.assertRaisesRegex(wavecnt.InputError, reason):
                reverse(x, out)
        self.assertFalse(frozen.any() or y.any())
        with self.assertRaisesRegex(wavecnt.InputError, "is no pointer"):
            wavecnt.run(REVERSE, args={"scale": X})
        with self.assertRaisesRegex(TypeError, "a number or an array"):
            reverse([1.0, 2.0], y)

    def test_faults_are_results(self):
        y = numpy.zeros_like(X)
        result = reverse(X, y, FAULTY, worst_case=True)
        self.assertEqual((result.status, result.findings[0].rule, result.run.corruptions[0].buffer), (1, "missing-wait", "y"))
        self.assertFalse((y == Y).all())
        for out in (None, y[:1], y[:0]):
            self.assertEqual([finding.rule for finding in reverse(X, out).findings], ["out-of-bounds"])

    def test_scalars_offsets_and_sources(self):
        out = numpy.zeros(1, "f8,i8,f4,f4,i4,?,V3")
        code = echo(("d", 8, 8, ""), ("l", 16, 8, ""), ("f", 24, 4, ""), ("g", 28, 4, ""), ("i", 32, 4, ""), ("b", 36, 1, ""))
        wavecnt.run(code, args={"out": out, "d": 2.0, "l": -2**40, "f": numpy.float32(0.5), "g": -float("inf"), "i": numpy.int64(-7),
                                "b": numpy.True_})
        self.assertEqual(out[0].item()[:6], (2.0, -2**40, 0.5, -float("inf"), -7, True))
        y = numpy.zeros_like(X)
        numpy.save(self.folder / "x.npy", X)
        wavecnt.run(BARE, grid=2, workgroup_size=256, args={8: y, 16: 1.5}, buffers={0: self.folder / "x.npy"})
        numpy.testing.assert_array_equal(y, Y)

    def test_diff_takes_arrays_and_leaves_them_alone(self):
        y = numpy.zeros_like(X)
        result = wavecnt.diff(UNTYPED, UNTYPED.replace("v_mul_f32", "v_add_f32"), grid=2, args={"x": X, "y": y, "scale": 1.5})
        self.assertEqual((result.status, result.functions[0].results, result.functions[0].made_up, y.any()), (1, "different", [], False))

    def test_ctrl_c_stops_a_run(self):
        y = numpy.zeros_like(X)

        def interrupt():
            while not y.any():
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Thread(target=interrupt, daemon=True).start()
        with self.assertRaises(KeyboardInterrupt):
            reverse(X, y, REVERSE.replace("  s_endpgm", "  s_waitcnt 0\n.Lspin:\n  s_branch .Lspin\n  s_endpgm"), max_instructions=2**62)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join(60)
            self.assertFalse(thread.is_alive())


class TritonTest(BlackBoxTest):
    def compiled(self, *names):
        """As Triton 3.6 lays it out. It has made constants of a stride of 1, a pointer that is None, and the tile."""
        source = SimpleNamespace(fn=SimpleNamespace(arg_names=["a", "b", "bias", "c", "N", "stride", "K", "BM"]),
                                 constants={(2,): None, (5,): 1, (7,): 128}, signature={})
        metadata = SimpleNamespace(name="gemm", num_warps=4, shared=16384, target=SimpleNamespace(warp_size=64))
        return SimpleNamespace(asm={"amdgcn": TRITON_GEMM, "ttgir": triton_ir(*names)}, metadata=metadata, src=source)

    def test_it_runs_with_the_arguments_of_its_function(self):
        a, b, expected = gemm_operands()
        for names in ("abcNK", [f"arg{index}" for index in range(5)]):
            c = numpy.zeros_like(expected)
            arguments = {"a": a, "b": Tensor(b), "bias": None, "c": c, "N": 128, "stride": 1, "K": 128, "BM": 128}
            result = wavecnt.run(self.compiled(*names), grid=(1, 1), args=arguments)
            self.assertEqual((result.ok, result.run.null_pointers, result.run.zero_arguments), (True, [], []))
            numpy.testing.assert_array_equal(c, expected)
        for change, reason in (({"stride": 2}, "compiled for stride=1"), ({"bias": a}, "compiled for bias=None"),
                               ({"K": 100}, "multiple of 16"),
                               ({"K": 128.0}, "takes i32"), ({"a": X}, "takes f16"), ({"M": 1}, "no argument named 'M'")):
            with self.subTest(reason), self.assertRaisesRegex(wavecnt.InputError, reason):
                wavecnt.run(self.compiled(*names), args={**arguments, **change})


if __name__ == "__main__":
    unittest.main()
