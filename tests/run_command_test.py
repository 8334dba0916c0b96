"""The command `run`: its launch, its files and its reports. The emulator has tests of its own."""
import hashlib
import io
import json
import os
import pty
import struct
import subprocess
import unittest

import jsonschema
import numpy
from black_box import ROOT, WAVECNT, BlackBoxTest
from kernel_text import ANY_LDS
from run_kernels import BARE, ECHO, FAULTY, REVERSE, TRITON_GEMM, TRITON_METADATA, UNTYPED, X, echo, gemm_operands, joined, triton_ir

LAUNCH = ("--grid", "2", "--arg", "scale=1.5", "--buffer", "x=x.npy", "--buffer", "y=zeros:f32:2x256")
Y = 1.5 * X[:, ::-1]
ENDLESS = REVERSE.replace("  s_endpgm", ".Lspin:\n  s_branch .Lspin\n  s_endpgm")


def npy(array, version=None):
    file = io.BytesIO()
    numpy.lib.format.write_array(file, array, version)
    return file.getvalue()


class RunTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        self.write("k.s", REVERSE)
        self.write("x.npy", npy(X))

    def load(self, name):
        return numpy.load(self.folder / name)

    def refused(self, reason, *arguments):
        run = self.run_tool(2, "run", *arguments)
        self.assertIn(reason, run.stderr)
        self.assertEqual(run.stdout, "")

    def report(self, status, *arguments):
        report = self.json(status, "run", *arguments)
        jsonschema.validate(report, json.loads((ROOT / "docs/schemas/verify.schema.json").read_text()))
        return report["files"][0]


class ReportTest(RunTest):
    def test_a_clean_run_of_text_and_of_a_binary(self):
        for path in ("k.s", self.assemble("binary", "gfx942", REVERSE)):
            said = self.run_tool(0, "run", path, *LAUNCH, "--save", "y=y.npy").stdout
            self.assertRegex(said, r"^reverse \(gfx942\): 2 workgroups of 256 threads\n  saved buffer y to y.npy\n"
                                   r"  finished after 128 instructions, with no error\n$")
            numpy.testing.assert_array_equal(self.load("y.npy"), Y)

    def test_a_fault_has_its_line_its_cure_and_a_launch_that_shows_it_again(self):
        self.write("k.s", FAULTY)
        file = self.report(1, "k.s", *LAUNCH, "--save", "y=y.npy")
        [finding] = file["findings"]
        [proven] = self.findings(1, "k.s")
        for key in ("rule", "severity", "line", "column", "fix", "edits"):
            self.assertEqual(finding[key], proven[key])
        self.assertEqual(finding["producer"]["line"], proven["producer"]["line"])
        self.assertEqual(self.report(1, "k.s", *finding["launch"])["findings"], [finding])
        self.assertEqual([file["run"][key] for key in ("finished", "workgroups", "inexact", "corruptions")], [True, 2, [], []])
        numpy.testing.assert_array_equal(self.load("y.npy"), Y)
        [result] = json.loads(self.run_tool(1, "run", "k.s", *LAUNCH, "--format", "sarif").stdout)["runs"][0]["results"]
        self.assertEqual((result["ruleId"], result["properties"]["launch"]), ("missing-wait", finding["launch"]))

    def test_the_worst_case_says_how_a_buffer_differs(self):
        self.assertIn("every buffer is as the plain", self.run_tool(0, "run", "k.s", *LAUNCH, "--worst-case").stdout)
        self.write("k.s", FAULTY)
        run = self.report(1, "k.s", *LAUNCH, "--worst-case", "--save", "y=y.npy")["run"]
        [differing] = numpy.nonzero(self.load("y.npy").view(numpy.uint8).ravel() != Y.copy().view(numpy.uint8).ravel())
        self.assertEqual(run["corruptions"], [{"buffer": "y", "bytes": len(differing), "first_byte": differing[0]}])
        self.refused("give one of them", "k.s", *LAUNCH, "--worst-case", "--seed", "1")

    def test_a_fault_names_its_workgroup(self):
        [finding] = self.report(1, "k.s", *LAUNCH, "--buffer", "y=zeros:1024")["findings"]
        self.assertEqual(finding["workgroup"], [1, 0, 0])
        self.assertIn(", in workgroup 1", finding["message"])

    def test_checks_can_be_turned_off(self):
        self.write("k.s", FAULTY)
        self.write("ignored.s", FAULTY.replace("v5, s8, v4", "v5, s8, v4 ; wavecnt: ignore=missing-wait"))
        for arguments, is_checked in ((["k.s", "--no-checks"], False), (["k.s", "--only", "unchecked"], False),
                                      (["k.s", "--disable", "missing-wait"], True), (["ignored.s"], True)):
            file = self.report(0, *arguments, *LAUNCH)
            self.assertEqual((file["findings"], file["run"]["checked"]), ([], is_checked))

    def test_a_run_that_stops_is_never_clean(self):
        self.write("endless.s", ENDLESS)
        self.write("unknown.s", REVERSE.replace("  s_endpgm", "  .long 0xffffffff ; wavecnt: ignore=unchecked\n  s_endpgm"))
        for path, status, rule in (("endless.s", 1, "instruction-limit"), ("unknown.s", 3, "unchecked")):
            file = self.report(status, path, *LAUNCH, "--no-checks", "--max-instructions", "1000")
            self.assertEqual(([finding["rule"] for finding in file["findings"]], file["run"]["finished"]), ([rule], False))
        self.assertIn("did not finish", self.run_tool(3, "run", "unknown.s", *LAUNCH).stdout)

    def test_progress_shows_on_a_terminal(self):
        self.write("k.s", ENDLESS)
        ours, theirs = pty.openpty()
        with subprocess.Popen([WAVECNT, "run", "k.s", *LAUNCH, "--max-instructions", str(2**62)], cwd=self.folder, stderr=theirs) as run:
            os.close(theirs)
            shown = os.read(ours, 1000)
            run.kill()
        os.close(ours)
        self.assertIn(b"running: 0 of 2 workgroups", shown)


class LaunchTest(RunTest):
    def echoed(self, text, *values):
        self.write("echo.s", text)
        self.run_tool(0, "run", "echo.s", "--workgroup-size=256", "--buffer=0=zeros:32", "--save=0=out",
                      *(f"--arg={value}" for value in values))
        return (self.folder / "out").read_bytes()

    def test_a_value_takes_the_size_and_type_of_its_argument(self):
        text = echo(("d", 8, 8, ""), ("l", 16, 8, ""), ("f", 24, 4, ""), ("h", 28, 2, ""), ("c", 30, 1, ""), ("g", 32, 4, "float"),
                    ("i", 36, 4, "int"))
        self.assertEqual(self.echoed(text, "d=0.1", "l=-2", "f=-1e-3", "h=1.5", "c=-1", "g=2", "36=0x10"),
                         struct.pack("<dqfebxfi", 0.1, -2, -1e-3, 1.5, -1, 2, 16))
        self.assertEqual(self.echoed(text, "g=0x3f800000", "f=1", "f=inf")[16:28], struct.pack("<f4xf", float("inf"), 1))
        for value, reason in (("i=1.5", "takes int there"), ("c=1.5", "cannot hold"), ("c=256", "cannot hold"), ("h=1e9", "cannot hold"),
                              ("f=1,5", "does not set"), ("out=4", "give it memory with --buffer"), ("40=1", "only 40 bytes"),
                              ("e=1", "its pointers are out, and its other arguments d, l, f, h, c, g, i")):
            with self.subTest(value):
                self.refused(reason, "echo.s", "--arg", value)

    def test_a_float_is_not_spread_over_the_fields_of_an_argument(self):
        text = echo(("pair", 8, 8, ""), ("v", 16, 16, "float3")).replace("v_mov_b32 v1, s4", "v_mul_f32 v1, 1.0, s4")
        self.assertEqual(self.echoed(text, "8=f32:1.5", "12=2.5", "16=3.5", "20=4.5")[:16], struct.pack("<4f", 1.5, 2.5, 3.5, 4.5))
        self.refused("has several fields; give each its offset and type, as 16=f32:1.5", "echo.s", "--arg", "v=1.5")
        self.refused("as 8=f32:1.5", "echo.s", "--arg", "8=1.5")

    def test_offsets_work_with_no_metadata_and_with_wrong_metadata(self):
        values = ("8=f64:0.1", "16=i64:-2", "24=1.5", "28=-3", "32=bf16:1", "34=i16:-1", "36=7")
        expected = struct.pack("<dqfiHhi", 0.1, -2, 1.5, -3, 0x3f80, -1, 7)
        self.assertEqual(self.echoed(ECHO, *values), expected)
        self.assertEqual(self.echoed(echo(("pad", 8, 8, ""), ("pad", 16, 8, ""), ("pad", 24, 8, "")), *values[:2], "24=f32:1.5",
                                     *values[3:]), expected)
        self.refused("give one of their offsets: 8, 16, 24", "echo.s", "--arg", "pad=1")

    def test_it_says_what_was_not_given(self):
        self.write("bare.s", BARE)
        for path, zero, null in (("k.s", "scale", "y"), ("bare.s", "16", "8")):
            run = self.run_tool(1, "run", path, "--workgroup-size", "256", "--buffer", "0=x.npy").stdout
            for line in ("[out-of-bounds]", "no --grid, and so one workgroup\n", f"and so 0: {zero}\n", f"and so null: {null}\n"):
                self.assertIn(line, run)

    def test_the_shape_is_stated_or_asked_for(self):
        limited = REVERSE.replace("    .reqd_workgroup_size: [256, 1, 1]\n", "")
        self.write("limited.s", limited)
        self.assertEqual(self.report(0, "limited.s", *LAUNCH)["run"]["workgroup_size"], [256, 1, 1])
        self.refused("at most 256 threads", "limited.s", *LAUNCH, "--workgroup-size", "512")
        self.refused("requires workgroups of 256,1,1", "k.s", *LAUNCH, "--workgroup-size", "64")
        for text in (BARE, limited.replace("    .args:", "    .language: OpenCL C\n    .args:"),
                     limited.replace(".end_amdhsa", ".amdhsa_system_vgpr_workitem_id 1\n.end_amdhsa")):
            self.refused("give --workgroup-size", self.write("open.s", text))

    def test_one_kernel_must_be_chosen(self):
        self.write("two.s", joined(first=FAULTY, second=REVERSE))
        self.refused("choose one with --kernel: first, second", "two.s", *LAUNCH)
        self.refused("no function matches", "two.s", "--kernel", "third")
        self.assertEqual(self.report(0, "two.s", "--kernel", "s*", *LAUNCH)["run"]["kernel"], "second")

    def test_a_buffer_needs_a_pointer(self):
        self.write("bare.s", BARE)
        for path, name in (("k.s", "scale"), ("k.s", "16"), ("k.s", "4"), ("k.s", "24"), ("bare.s", "16"), ("bare.s", "4")):
            with self.subTest(path=path, name=name):
                self.refused("is no pointer", path, "--workgroup-size", "256", "--buffer", name + "=x.npy")
        self.refused("the same bytes", "bare.s", "--workgroup-size", "256", "--buffer", "0=x.npy", "--arg", "0=0")

    def test_a_folder_of_triton_has_the_names_types_warps_and_lds(self):
        for name, text in (("amdgcn", TRITON_GEMM), ("ttgir", triton_ir(*"abcNK")), ("json", json.dumps(TRITON_METADATA))):
            self.write("cache/gemm." + name, text)
        a, b, c = gemm_operands()
        self.write("a.npy", npy(a))
        self.write("b.npy", npy(b))
        launch = ("cache", "--arg=N=128", "--arg=K=128", "--buffer=a=a.npy", "--buffer=b=b.npy", "--buffer=c=zeros:f16:128x128")
        run = self.report(0, *launch, "--save=c=c.npy")["run"]
        self.assertEqual([run[key] for key in ("lds", "null_pointers", "zero_arguments", "inexact")], [16384, [], [], ["sum-order"]])
        numpy.testing.assert_array_equal(self.load("c.npy"), c)
        self.refused("holds f32, and the kernel takes f16*", *launch, "--buffer=a=x.npy")
        self.refused("is an input", *launch, "--save=c=cache/gemm.json")


class SourceTest(RunTest):
    def copied(self, source, saved="out.npy"):
        """What comes of a buffer that the kernel leaves alone."""
        self.write("idle.s", UNTYPED.replace("reverse:\n", "reverse:\n  s_endpgm\n"))
        self.run_tool((0, 3), "run", "idle.s", "--buffer", f"x={source}", "--save", f"x={saved}")
        return self.load(saved) if saved.endswith(".npy") else (self.folder / saved).read_bytes()

    def test_a_npy_keeps_its_dtype_and_shape(self):
        arrays = [X.astype(kind) for kind in ("f2", "f8", "i1", "u2", "i8", "?", "c8")]
        for array in (*arrays, X.view("V2"), numpy.float32(3), X[:0], X.reshape(2, 1, 16, 16), numpy.asfortranarray(X[:1])):
            with self.subTest(dtype=array.dtype, shape=array.shape):
                numpy.save(self.folder / "in.npy", array)
                copy = self.copied("in.npy")
                self.assertEqual((copy.dtype, copy.shape, copy.tobytes()), (array.dtype, array.shape, array.tobytes()))

    def test_the_forms_that_a_npy_takes(self):
        header = b'{"shape": (2L, 256L), "fortran_order": False, "descr": "<f4"}\n'
        by_hand = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + X.tobytes()
        for name, content in (("v2.npy", npy(X, (2, 0))), ("v3.npy", npy(X, (3, 0))), ("X Y=\xe9.NPY", npy(X)), ("unnamed", npy(X)),
                              ("old.npy", by_hand)):
            with self.subTest(name):
                numpy.testing.assert_array_equal(self.copied(self.write(name, content)), X)

    def test_raw_bytes_from_a_file_or_a_pipe(self):
        self.write("x.bin", X.tobytes())
        self.assertEqual(self.copied("x.bin", "out.bin"), X.tobytes())
        self.assertEqual(self.copied("x.npy", "out.bin"), X.tobytes())
        self.assertEqual(self.copied("x.bin").dtype, numpy.uint8)
        for content in (X.tobytes(), npy(X)):
            run = subprocess.run([WAVECNT, "run", "k.s", *LAUNCH, "--buffer=x=/dev/stdin", "--save=y=-", "-o", "report"], cwd=self.folder,
                                 input=content, capture_output=True)
            self.assertEqual(run.stdout, Y.tobytes())

    def test_a_file_that_would_be_misread_is_refused(self):
        whole, archive = npy(X), io.BytesIO()
        numpy.savez(archive, x=X)
        for name, content, reason in (
                ("a.npy", whole[:-1], "is cut short"), ("a.npy", whole[:40], "is cut short"), ("a.npy", b"", "does not start as one"),
                ("a.npy", b"version https://git-lfs", "does not start as one"), ("a.npy", whole + whole, "more bytes after"),
                ("a.npy", whole.replace(b"shape", b"shapo"), "damaged"), ("a.npy", whole.replace(b"(2, ", b"(-2,"), "damaged"),
                ("a.npy", whole.replace(b"(2, 256), }" + b" " * 20, b"(4294967296, 4294967296), }    "), "--max-memory"),
                ("a.npy", whole[:6] + b"\x09" + whole[7:], "version 9"), ("a.npy", npy(X.astype(">f4")), "big-endian"),
                ("a.npy", npy(X.T), "Fortran order"), ("a.npy", npy(X.astype(object)), "Python objects"),
                ("a.npy", npy(X.astype(str)), "not numbers"), ("a.npy", npy(numpy.zeros(2, "f4,i4")), "holds records"),
                ("a.npz", archive.getvalue(), "archive"), ("a.npy", npy(X.astype(float)), "holds f64, and the kernel takes float*"),
                ("a.npy", npy(X.astype("i4")), "holds i32")):
            with self.subTest(reason):
                self.write(name, content)
                self.refused(reason, "k.s", *LAUNCH, "--buffer", "x=" + name)
        self.refused("absent: error: cannot be read", "k.s", "--buffer", "x=absent")
        self.refused("cannot be read", "k.s", "--buffer", "x=.")

    def test_random_data_is_the_same_everywhere(self):
        floats = self.copied("random:f32:4x250")
        self.assertEqual((floats.dtype, floats.shape, len(numpy.unique(floats))), (numpy.float32, (4, 250), 1000))
        self.assertTrue(-1 <= floats.min() < -0.9 and 0.9 < floats.max() <= 1)
        self.assertEqual(hashlib.sha256(floats).hexdigest()[:16], "dc1d4b0e7c70ad67")
        numpy.testing.assert_allclose(self.copied("random:float16:1000"), floats.ravel(), atol=2**-11)
        numpy.testing.assert_allclose((self.copied("random:bf16:1000").astype("u4") << 16).view("f4"), floats.ravel(), atol=2**-8)
        self.assertEqual(set(self.copied("random:i64:5000")), set(range(128)))
        for source in ("random:100", "random:f33:1", "zeros:", "zeros:-1", "zeros:4k", "random:f32:2x", ""):
            self.refused("--buffer: ", "k.s", "--buffer", "x=" + source)

    def test_memory_has_a_limit(self):
        self.write("big.bin", bytes(3000))
        self.run_tool(0, "run", "k.s", *LAUNCH, "--max-memory", "4K")
        self.refused("limit of 4095 bytes", "k.s", *LAUNCH, "--max-memory", "4095")
        self.refused("limit of 4294967296 bytes", "k.s", "--buffer", "x=zeros:1000000000000")
        for source in ("big.bin", "/dev/zero"):
            self.refused("--max-memory", "k.s", "--buffer", "x=" + source, "--max-memory", "2K")


class SaveTest(RunTest):
    def test_no_input_is_replaced_and_nothing_runs_in_vain(self):
        self.write("main.s", '.include "endless.inc"\n')
        self.write("endless.inc", ENDLESS)
        self.write("launches.json", '{"version": 1, "launches": [{"kernel": "*"}]}')
        (self.folder / "soft").symlink_to("x.npy")
        os.link(self.folder / "x.npy", self.folder / "hard")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        launch = ("main.s", *LAUNCH, "--launches", "launches.json", "--max-instructions", str(2**62))
        for outputs, reason in (*(([f"--save=y={path}"], "is an input") for path in ("main.s", "./endless.inc", "launches.json")),
                                *(([f"--save=y={path}"], "is the source of buffer x") for path in ("x.npy", "soft", "hard")),
                                (["--buffer=y=x.npy", "--save=y=x.npy"], "is the source of buffer x"), (["-o", "soft"], "is an input"),
                                (["--save=y=out", "--save=x=./out"], "two outputs"), (["--save=y=out", "-o", "out"], "two outputs"),
                                (["--save=y=absent/out"], "cannot be written"), (["--save=y=."], "cannot be written"),
                                (["--save=y=-"], "give -o"), (["--save=scale=out"], "has no memory"), (["--save=y"], "does not name")):
            with self.subTest(outputs):
                self.refused(reason, *launch, *outputs)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_a_buffer_may_replace_its_own_source(self):
        for name in ("y.npy", "y.array"):
            self.write(name, npy(0 * X)).chmod(0o640)
            self.run_tool(0, "run", "k.s", *LAUNCH, "--buffer", "y=" + name, "--save", "8=" + name)
            numpy.testing.assert_array_equal(self.load(name), Y)
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o640)


class LaunchesTest(RunTest):
    def launches(self, *entries, encoding="utf-8"):
        document = {"version": 1, "launches": list(entries)}
        jsonschema.validate(document, json.loads((ROOT / "docs/schemas/launches.schema.json").read_text()))
        return "--launches", self.write("ci/launches.json", json.dumps(document, indent=1).replace("\n", "\r\n"), encoding)

    def test_each_kernel_runs_with_its_own(self):
        self.write("three.s", joined(first=REVERSE, second=FAULTY, other=REVERSE))
        shared = {"grid": 2, "args": {"scale": 1.5}, "buffers": {"x": "../x.npy", "y": "zeros:f32:2x256"}}
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            option = self.launches({"kernel": "[fs]*", **shared}, {"kernel": "first", "save": {"y": "first.npy"}},
                                   {"kernel": "second", "grid": [1, 1], "worst_case": True}, encoding=encoding)
            files = self.json(1, "run", "three.s", *option)["files"]
            self.assertEqual([(file["run"]["kernel"], file["run"]["workgroups"], file["run"]["schedule"], len(file["findings"]))
                              for file in files],
                             [("first", 2, "plain", 0), ("second", 1, "worst-case", 1)])
            numpy.testing.assert_array_equal(self.load("ci/first.npy"), Y)
        self.run_tool(0, "run", "three.s", *option, "--kernel", "first", "--arg", "16=3")
        numpy.testing.assert_array_equal(self.load("ci/first.npy"), 2 * Y)
        self.refused("no entry for any", "k.s", *option)

    def test_the_other_commands_take_it(self):
        self.write("two.s", joined(first=REVERSE, second=REVERSE))
        option = self.launches({"kernel": "second", "grid": [4096]})
        self.assertEqual([kernel.get("launch", {}).get("workgroups") for kernel in self.json(0, "simulate", "two.s", *option)["kernels"]],
                         [None, 4096])
        self.assertEqual(["microseconds" in function for function in self.json(0, "diff", "two.s", "two.s", *option)["functions"]],
                         [False, True])
        # Only a workgroup of several waves needs the wait before its barrier. One wave alone fills only a quarter of LDS.
        self.write("racy.s", BARE.replace("  s_waitcnt lgkmcnt(0)\n  s_barrier", "  s_barrier"))
        for threads, status in ((64, 0), (256, 1)):
            option = self.launches({"kernel": "rev*", "workgroup_size": threads}, {"kernel": "other", "workgroup_size": 128})
            for command, code in (("verify-waits", status), ("fix-waits", 0)):
                self.assertEqual(self.run_tool(code, command, "racy.s", *ANY_LDS, *option).stdout,
                                 self.run_tool(code, command, "racy.s", *ANY_LDS, "--workgroup-size", str(threads)).stdout)
        for command in ("verify-waits", "fix-waits", "simulate", "run"):
            self.assertIn("'scael'", self.run_tool(2, command, "k.s", *self.launches({"kernel": "*", "args": {"scael": 1}})).stderr)

    def test_a_bad_file_is_named(self):
        def listing(entry):
            return json.dumps({"version": 1, "launches": [{"kernel": "*"}, entry]})
        for text, reason in (("{\n,", "line 2"), ("[]", "is not as"), ("[" * 100000, "too deeply"),
                             ('{"version": 2, "launches": []}', "version 2"),
                             (listing({}), 'launch 2: needs a "kernel"'), (listing({"kernel": "k", "gird": 1}), "the key 'gird'"),
                             (listing({"kernel": "k", "grid": [0]}), "launch 2: grid: '0' is not a grid"),
                             (listing({"kernel": "k", "args": [1]}), "takes an object"), (listing({"kernel": None}), "cannot take null")):
            with self.subTest(reason):
                self.write("bad.json", text)
                self.refused(reason, "k.s", "--launches", "bad.json")
                self.refused("bad.json: error", "k.s", "--launches", "bad.json")


if __name__ == "__main__":
    unittest.main()
