"""The one table of options, as the command line, the C entry and Python each take it."""
import ctypes
import json
import os
import re
import sys
import unittest
from pathlib import Path

from black_box import ROOT, WAVECNT, BlackBoxTest
from kernel_text import UNPROVEN, kernel

if os.environ.get("WAVECNT_SANITIZE"):
    sys.exit(print("Python cannot load a library that needs a sanitizer's runtime"))
BUILD = Path(WAVECNT).parent
sys.path.append(str(BUILD / "python"))
import numpy  # noqa: E402
import wavecnt  # noqa: E402
from wavecnt import _native  # noqa: E402

TABLE = _native.call({"command": "describe"}).result["commands"]
PROGRAM_NAMES = {"verify": "verify-waits", "fix": "fix-waits"}
FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n"
LOOP = kernel("gfx942", """s_load_dword s8, s[0:1], 0
s_waitcnt lgkmcnt(0)
.Lloop:
s_sub_u32 s8, s8, 1
s_cmp_gt_i32 s8, 0
s_cbranch_scc1 .Lloop""", threads=64)


class TableTest(BlackBoxTest):
    def test_the_program_and_the_manual_have_every_option(self):
        manual = (ROOT / "docs/commands.md").read_text()
        for command, options in TABLE.items():
            usage = self.run_tool(0, PROGRAM_NAMES.get(command, command), "--help").stdout
            for option in options.values():
                self.assertRegex(usage, rf"(?m)^  {option['flag']}\s")
                self.assertRegex(manual, rf"`{option['flag']}[ `]")

    def test_the_types_are_those_of_the_table(self):
        self.assertEqual(self.call(sys.executable, ROOT / "tools/option_types.py", BUILD),
                         (ROOT / "python/wavecnt/_option_types.py").read_text(), "write them again with tools/option_types.py")

    def test_both_fronts_refuse_a_value_in_the_same_words(self):
        self.write("k.s", LOOP)
        for name, value in (("waves", "65"), ("seed", "-1"), ("lds", "-18446744073709551615"), ("grid", "0"), ("format", "sarif"),
                            ("device", "mi0"), ("trips", ".Lloop=0"), ("sgpr", "v1=2"), ("args", "n")):
            with self.subTest(name), self.assertRaises(wavecnt.InputError) as raised:
                wavecnt.simulate(LOOP, **{name: value})
            reason = str(raised.exception).split(f" {name}: ")[1]
            self.assertIn(reason, self.run_tool(2, "simulate", "k.s", f"{TABLE['simulate'][name]['flag']}={value}").stderr)
        with self.assertRaisesRegex(wavecnt.InputError, "--grid excludes --simds"):
            wavecnt.simulate(LOOP, grid=4, simds=1)
        self.assertIn("--grid excludes --simds", self.run_tool(2, "simulate", "k.s", "--grid=4", "--simds=1").stderr)


class GateTest(BlackBoxTest):
    def test_fail_on_unproven(self):
        unproven, proven = self.write("unproven.s", kernel("gfx942", UNPROVEN)), self.write("proven.s", kernel("gfx942", "s_nop 0"))
        faulty = self.write("faulty.s", kernel("gfx942", FAULT))
        slow = self.write("slow.s", kernel("gfx942", "s_nop 7\nv_mov_b32 v1, v0"))
        for status, path, fail_on in ((0, unproven, "error"), (1, unproven, "unproven"), (0, proven, "unproven"), (1, faulty, "unproven"),
                                      (1, unproven, "unproven,warning"), (0, slow, "unproven"), (1, slow, "perf,unproven")):
            with self.subTest(path=path.name, fail_on=fail_on):
                said = self.run_tool(status, "verify-waits", "--fail-on", fail_on, path).stderr
                result = wavecnt.verify(path, fail_on=fail_on)
                self.assertEqual((result.status, result.notes), (status, said.splitlines()))
                self.assertEqual("the search for races is not complete" in said, status == 1 and path == unproven)
        self.assertIn("needs the rule", self.run_tool(2, "verify-waits", "--fail-on=unproven", "--disable=lds-race", proven).stderr)
        self.run_tool(0, "verify-waits", "--write-baseline", "base.json", unproven)
        self.run_tool(1, "verify-waits", "--fail-on=unproven", "--baseline", "base.json", unproven)

    def test_python_has_the_gates_of_diff_and_simulate(self):
        old, slower = kernel("gfx942", "s_nop 0"), kernel("gfx942", "s_nop 7\n" * 20)
        cycles = wavecnt.simulate(slower).kernels[0].cycles
        for call, passes, fails, reason in (
                (lambda **gate: wavecnt.simulate(slower, **gate), {"max_cycles": cycles}, {"max_cycles": cycles - 1}, "--max-cycles"),
                (lambda **gate: wavecnt.diff(old, slower, **gate), {"max_cycles": cycles}, {"max_cycles": cycles - 1}, "--max-cycles"),
                (lambda **gate: wavecnt.diff(old, slower, **gate), {"max_slowdown": 1e6}, {"max_slowdown": 2.5}, "--max-slowdown"),
                (lambda **gate: wavecnt.diff(old, kernel("gfx942", UNPROVEN), **gate), {}, {"fail_on": "unproven"}, "--fail-on unproven")):
            with self.subTest(fails):
                self.assertEqual((call(**passes).status, call(**fails).status), (0, 1))
                self.assertIn(reason, "".join(call(**fails).notes))


class PythonValueTest(BlackBoxTest):
    def test_a_macro_or_symbol_gets_the_number_that_was_meant(self):
        tests = {"define": "#if FAST == {}\n" + FAULT + "#endif\ns_endpgm\n", "defsym": ".if FAST == {}\n" + FAULT + ".endif\ns_endpgm\n"}
        for option, text in tests.items():
            for number, value in ((1, True), (0, False), (1, numpy.bool_(True)), (7, numpy.int64(7)), (-3, -3), (5, "2+3"),
                                  (2, re.IGNORECASE), (4, numpy.array(4))):
                with self.subTest(option=option, value=value):
                    self.assertEqual([wavecnt.verify(text.format(tested), mcpu="gfx942", **{option: {"FAST": value}}).status
                                      for tested in (number, number + 1)], [1, 0])
            for whole in ("FAST=6", ["FAST=6"], [("FAST", 6)]):
                self.assertEqual(wavecnt.verify(text.format(6), mcpu="gfx942", **{option: whole}).status, 1)
        self.assertEqual(wavecnt.verify(tests["defsym"].format(3), mcpu="gfx942", defsym={"SLOW": 2, "FAST": "SLOW+1"}).status, 1)
        text = "#define LOAD ds_read_b32 v1, v0\nLOAD\nv_mul_f32 v2, SCALE, v1\n"
        self.assertEqual(wavecnt.verify(text, mcpu="gfx942", define={"SCALE": numpy.float32(0.5)}).status, 1)

    def test_an_argument_gets_the_number_that_was_meant(self):
        def trips(**options):
            return wavecnt.simulate(LOOP, waves=1, simds=1, **options).kernels[0].loops[0].iterations
        self.assertEqual([trips(args={"n": value}) for value in (True, numpy.uint8(9), "0x10", -1)], [1, 9, 16, 1])
        self.assertEqual(trips(args={numpy.int32(0): 5}, workgroup_size=numpy.array([64, 1])), 5)

    def test_a_value_with_no_clear_meaning_is_an_error(self):
        for options in ({"define": {"A": None}}, {"define": {"A": [1, 2]}}, {"define": {"A": float("nan")}}, {"define": {"A": b"1"}},
                        {"define": {"A=1": 2}}, {"define": {1: 2}}, {"define": {"A": "1\0"}}, {"define": True}, {"defsym": {"A": 1.5}},
                        {"args": {"n": 1e40}}, {"args": {"n": 2**64 + 5}}, {"args": {True: 1}}, {"args": [4, 5]}, {"waves": True},
                        {"waves": 2.0}, {"grid": {4, 8}}, {"grid": (4, 2.5)}, {"grid": ()}, {"all": "no"}, {"all": 2}, {"kernel": ["k"]},
                        {"model": 3}, {"model": "absent.json"}, {"include": [3]}):
            with self.subTest(options), self.assertRaises((TypeError, wavecnt.InputError)):
                wavecnt.simulate(LOOP, **options)

    def test_one_name_stands_for_a_list_and_need_not_be_utf8(self):
        folder = self.write(os.fsdecode(b"caf\xe9/body.inc"), FAULT).parent
        for include in (folder, str(folder), [folder]):
            self.assertEqual(wavecnt.verify('.include "body.inc"\n', mcpu="gfx942", include=include).status, 1)
        self.assertTrue(wavecnt.verify(FAULT, mcpu="gfx942", disable="missing-nop,missing-wait").ok)

    def test_a_model_is_a_path_or_what_it_holds(self):
        model = {"parameters": {"lds_latency": 5000}}
        runs = [wavecnt.simulate(FAULT.replace("v_mov", "s_waitcnt 0\nv_mov") + "s_endpgm", mcpu="gfx942", model=given).kernels[0].cycles
                for given in (model, self.write("m.json", json.dumps(model)), {"parameters": {"lds_latency": numpy.int64(5000)}})]
        self.assertEqual(len(set(runs)), 1)
        self.assertGreater(runs[0], 5000)


class EntryTest(BlackBoxTest):
    def ask(self, request, *pointers):
        library = _native._library
        reply = library.wavecnt_call(request if isinstance(request, bytes) else json.dumps(request).encode(), None, 0, None)
        self.addCleanup(library.wavecnt_free, reply)
        parts = [library.wavecnt_get(reply, pointer.encode()) for pointer in pointers]
        return [part.data and ctypes.string_at(part.data, part.size).decode() for part in parts]

    def test_a_request_may_be_plain_json(self):
        request = {"command": "verify", "inputs": [{"name": "k.s", "content": ".rept N\n" + FAULT + ".endr\n"}],
                   "options": {"mcpu": "gfx942", "defsym": {"N": True}}}
        self.assertEqual(self.ask(request, "/status", "/error", "/result/files/0/findings/0/rule", "/result/files/1", "no pointer"),
                         ["1", "", "missing-wait", None, None])

    def test_a_bad_request_gets_a_reply(self):
        code = [{"content": LOOP}]
        for request, reason in ((b"", "request is wrong"), (b"[]", "JSON object"), (b"[" * 100000, "too deeply"), ({}, "command"),
                                ({"command": "run away"}, "no command is named"), ({"command": "diff", "inputs": code}, "two inputs"),
                                ({"command": "verify", "inputs": [3]}, "a file is"),
                                ({"command": "verify", "inputs": [{"content": {"@bytes": 0}}]}, "nothing is attached"),
                                ({"command": "verify", "inputs": code, "option": {}}, "no key 'option'"),
                                ({"command": "verify", "inputs": code, "options": 3}, "request is wrong"),
                                ({"command": "verify", "inputs": code, "options": {"waves": 1}}, "no option 'waves'")):
            with self.subTest(reason):
                status, error = self.ask(request, "/status", "/error")
                self.assertEqual(status, "2")
                self.assertIn(reason, error)


if __name__ == "__main__":
    unittest.main()
