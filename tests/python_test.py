"""The Python package, as the build has put it together."""
import json
import os
import random
import resource
import signal
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import cures_test
from black_box import ROOT, WAVECNT, BlackBoxTest
from triton_cache import CODE, IR, write_entry

if os.environ.get("WAVECNT_SANITIZE"):
    sys.exit(print("Python cannot load a library that needs a sanitizer's runtime"))
sys.path.append(str(Path(WAVECNT).parent / "python"))
import wavecnt  # noqa: E402

FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1 ; caf\xe9\ns_endpgm\n"
GEMM = ROOT / "tests/triton/gemm.gfx942.s"


def as_json(value):
    """Without what the JSON has no key for."""
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, (dict, wavecnt.results.Record)):
        return {key: as_json(item) for key, item in (value if isinstance(value, dict) else vars(value)).items() if item not in (None, [])}
    return value


class PythonTest(BlackBoxTest):
    def test_text_bytes_and_paths(self):
        path = self.write("k.s", FAULT)
        for code in (FAULT, FAULT.encode("latin-1"), FAULT.encode("utf-16"), path, self.assemble("k", "gfx942", FAULT).read_bytes()):
            result = wavecnt.verify(code, mcpu="gfx942")
            self.assertEqual((result.ok, result.findings[0].rule, result.findings[0].fix), (False, "missing-wait", "s_waitcnt lgkmcnt(0)"))
        for encoding in ("utf-8", "utf-16"):
            fixed = wavecnt.fix(FAULT.encode(encoding), mcpu="gfx942")
            self.assertEqual((fixed.text, fixed.data.decode(encoding)), (FAULT.replace("v_mov", "s_waitcnt lgkmcnt(0)\nv_mov"),) * 2)
        self.assertIn("ds_read_b32 v1, v0", wavecnt.disassemble(self.folder / "k.co"))

    def test_a_barrier_is_offered_as_edits_and_inserted_if_allowed(self):
        racy = cures_test.AllowTest.RACY
        self.assertIn("s_barrier", wavecnt.verify(racy).findings[0].edits[0].text)
        self.assertEqual([wavecnt.fix(racy, **options).text.count("s_barrier") for options in ({}, {"allow": ["barriers"]})], [0, 1])

    def test_what_timing_decides_has_a_margin(self):
        self.assertEqual(wavecnt.verify(FAULT, mcpu="gfx942").findings[0].margin_cycles, 4 - 48)  # LDS takes 48 cycles.
        self.assertIsNone(wavecnt.verify("v_rcp_f32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n", mcpu="gfx942").findings[0].margin_cycles)
        self.assertIsInstance(wavecnt.fix(cures_test.AllowTest.RACY).remaining[0].margin_cycles, int)

    def test_results_are_the_programs_json(self):
        path = self.write("k.s", CODE.replace("s_waitcnt lgkmcnt(3)", "s_waitcnt lgkmcnt(4)"))
        self.assertEqual(as_json(wavecnt.verify(path, perf=True).files), as_json(self.json(1, "verify-waits", "--perf", path)["files"]))
        self.assertEqual(as_json(wavecnt.diff(GEMM, path).functions), as_json(self.json(1, "diff", GEMM, path)["functions"]))
        kernels = wavecnt.simulate(GEMM, device="mi300x", grid=(8, 8), args={32: 256}, lds=16384).kernels
        self.assertEqual(as_json(kernels),
                         as_json(self.json(0, "simulate", "--device=mi300x", "--grid=8,8", "--arg=32=256", "--lds=16384", GEMM)["kernels"]))
        self.assertEqual(json.loads(wavecnt.verify(path, format="sarif").report)["version"], "2.1.0")

    def test_a_warm_launch_is_faster(self):
        cold, warm = (wavecnt.simulate(GEMM, device="mi300x", grid=(8, 8), args={32: 256}, lds=16384, warm=is_warm).kernels[0]
                      for is_warm in (False, True))
        self.assertLess(warm.microseconds, cold.microseconds)

    def test_every_key_has_a_type(self):
        def check(value):
            if isinstance(value, wavecnt.results.Record):
                self.assertLessEqual(set(vars(value)) - {"schema_version", "errors"}, set(wavecnt.results._hints(type(value))), type(value))
            for item in value if isinstance(value, list) else vars(value).values() if isinstance(value, wavecnt.results.Record) else ():
                check(item)

        faulty = CODE.replace("s_waitcnt lgkmcnt(3)", "s_nop 0")
        check([wavecnt.verify(faulty, perf=True), wavecnt.simulate(faulty, grid=4), wavecnt.diff(CODE, faulty, grid=4),
               wavecnt.fix(faulty, optimize=True)])

    def test_a_compiled_triton_kernel_is_as_its_cache(self):
        write_entry(self.folder / "cache/A", 65536)
        metadata = SimpleNamespace(name="gemm", num_warps=4, shared=65536, target=SimpleNamespace(warp_size=64))
        compiled = SimpleNamespace(asm={"amdgcn": CODE, "ttgir": IR}, metadata=metadata)
        runs = [wavecnt.simulate(code, device="mi300x", grid=(64, 64), args={"K": 512}).kernels[0]
                for code in (compiled, self.folder / "cache")]
        self.assertEqual((runs[0].microseconds, runs[0].occupancy.workgroups), (runs[1].microseconds, 1))
        self.assertTrue(wavecnt.verify(compiled).ok)

    def test_bad_input_raises(self):
        for code, options, message in (("v_bogus\n", {"mcpu": "gfx942", "name": "k.s"}, "k.s:1: error"), (Path("none.s"), {}, "none.s"),
                                       (b"\x7fELF", {}, "error"), (FAULT, {"mcpu": "gfx1"}, "gfx1"),
                                       (FAULT, {"mcpu": 942}, "an option is wrong"),
                                       (FAULT, {"mcpu": "gfx942", "disable": "nothing"}, "no rule or hazard")):
            with self.assertRaisesRegex(wavecnt.InputError, message):
                wavecnt.verify(code, **options)
        for code, options in ((None, {}), (FAULT, {"optimize": True})):
            with self.assertRaises(TypeError):
                wavecnt.verify(code, **options)
        for options in ({"grid": (0,)}, {"grid": (-1, 2)}, {"waves": 999}, {"device": "mi0"}):
            with self.assertRaises(ValueError):
                wavecnt.simulate(CODE, **options)

    def test_other_threads_run_during_a_call(self):
        # The call cannot end until this thread has opened the pipe.
        os.mkfifo(self.folder / "pipe.s")
        results = []
        caller = threading.Thread(target=lambda: results.append(wavecnt.verify(self.folder / "pipe.s", mcpu="gfx942")))
        caller.start()
        self.write("pipe.s", FAULT)
        caller.join()
        self.assertEqual(results[0].status, 1)

    def test_ctrl_c_stops_a_call_and_its_work(self):
        # Unless it is stopped, this runs for years.
        endless = {"mcpu": "gfx942", "trips": {".Lloop": 2**60}, "max_instructions": 2**62}
        os.mkfifo(self.folder / "pipe.s")

        def interrupt():
            self.write("pipe.s", ".Lloop:\nv_mov_b32 v1, v0\ns_cbranch_scc1 .Lloop\ns_endpgm\n")  # So the call has begun.
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        threading.Thread(target=interrupt).start()
        with self.assertRaises(KeyboardInterrupt):
            wavecnt.simulate(self.folder / "pipe.s", **endless)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join(60)
            self.assertFalse(thread.is_alive())
        self.assertEqual(wavecnt.verify(FAULT, mcpu="gfx942").status, 1)

    def test_thousands_of_calls_good_and_bad_leave_nothing_behind(self):
        binary = self.assemble("k", "gfx942", FAULT).read_bytes()

        def attempt(seed):
            choices = random.Random(seed)
            code = bytearray(choices.choice((FAULT.encode(), binary)))
            for _ in range(seed % 3):
                code[choices.randrange(len(code))] = choices.randrange(256)
            try:
                return choices.choice((wavecnt.verify, wavecnt.fix, wavecnt.simulate))(code, mcpu="gfx942").status
            except wavecnt.InputError:
                return 2

        peaks = []
        with ThreadPoolExecutor(2) as pool:
            for seeds in (range(600), range(600, 3000)):
                self.assertLessEqual({0, 1, 2}, set(pool.map(attempt, seeds)))
                peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        self.assertLess(peaks[1] - peaks[0], 20_000)


if __name__ == "__main__":
    unittest.main()
