"""Whether two versions compute the same, as `diff` and `simulate --compare` tell it."""
import json
import re
import unittest

import jsonschema
import numpy
from black_box import ROOT, BlackBoxTest
from run_kernels import BARE, FAULTY, REVERSE, UNTYPED, X, joined

GEMM = (ROOT / "tests/everyday/gemm.s").read_text()
CLOBBERED = GEMM.replace("  s_cbranch_scc1 .Lloop", "  s_add_u32 s13, s13, 1\n  s_cbranch_scc1 .Lloop")
PRODUCT, STORE = "v_mul_f32 v5, s8, v4", "global_store_dword v2, v5, s[6:7]"
DATA = ("--grid=2", "--arg=16=1.5", "--buffer=0=x.npy", "--buffer=8=zeros:2048")


class ResultsTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        numpy.save(self.folder / "x.npy", X)

    def functions(self, status, old, new, *options):
        self.write("old.s", old)
        self.write("new.s", new)
        self.report = self.json(status, "diff", "old.s", "new.s", *options)
        jsonschema.validate(self.report, json.loads((ROOT / "docs/schemas/diff.schema.json").read_text()))
        return self.report["functions"]

    def results(self, old, new, *options, status=0):
        [function] = self.functions(status, old, new, *options)
        self.reason = function["results_reason"]
        return function["results"]

    def test_a_gemm_whose_loop_ends_early_is_not_faster(self):
        self.assertEqual(self.results(GEMM, CLOBBERED), "different")
        verdict = "new.s computes different results in gemm, on made-up data, so its time means nothing"
        self.assertTrue(self.report["verdict"].startswith(verdict))
        for command in (("diff", "old.s", "new.s"), ("simulate", "old.s", "--compare", "new.s")):
            for form in ("text", "html", "json"):
                report = self.run_tool(0, *command, "--format", form).stdout
                for part in (verdict, "the memory of 0, 8, 16", "--arg 28=256", "--workgroup-size 256"):
                    self.assertIn(part, report)
                self.assertNotIn("less time", report)
        self.run_tool(1, "diff", "old.s", "new.s", "--fail-on", "warning")
        self.assertEqual(self.results(GEMM, CLOBBERED, "--grid=32,32", "--workgroup-size=256", "--arg=24=4096", "--arg=28=128"),
                         "different")

    def test_a_gemm_that_does_not_clear_its_sums_is_not_the_same(self):
        uncleared = "".join(line for line in GEMM.splitlines(keepends=True) if "v_accvgpr_write" not in line)
        self.assertEqual(self.results(GEMM, uncleared), "different")
        self.assertRegex(self.reason, r"breaks the rule unset-register at line \d+: a0 is read")
        self.assertEqual(self.results(uncleared, GEMM), "same")

    def test_too_little_lds_is_named_as_the_cause(self):
        smaller = re.sub(r"(group_segment_fixed_size:?) 1024", r"\1 512", REVERSE)
        self.assertEqual(self.results(REVERSE, smaller), "different")
        self.assertIn("the new version breaks the rule lds-bounds at line", self.reason)

    def test_another_order_of_a_sum_is_the_same(self):
        self.assertEqual(self.results(GEMM, GEMM.replace("mma 48\n  mma 50", "mma 50\n  mma 48")), "same")
        self.assertEqual(self.reason, "in 4 workgroups")

    def test_the_users_data_makes_it_a_gate(self):
        new = REVERSE.replace("v_mul_f32", "v_add_f32")
        self.assertEqual(self.results(REVERSE, new, *DATA, status=1), "different")
        self.assertIn("at byte 0 it was 384 and is 257.5", self.report["failures"][0])
        self.assertEqual(self.report["functions"][0]["made_up"], [])
        self.assertIn("other results", self.run_tool(1, "simulate", "old.s", "--compare", "new.s", *DATA).stderr)
        self.assertEqual(self.results(REVERSE, new, *DATA, "--no-results"), "unknown")
        for option, reason in (("--buffer=z=x.npy", "no argument named 'z'"), ("--buffer=x=absent", "cannot be read"),
                               ("-ox.npy", "is an input")):
            self.assertIn(reason, self.run_tool(2, "diff", "old.s", "new.s", *DATA, option).stderr)

    def test_changes_that_no_check_sees(self):
        for old in (REVERSE, UNTYPED, BARE):
            for before, after in ((PRODUCT, "v_mul_f32 v5, s8, -v4"), (STORE, STORE + " offset:4"), (STORE, "s_nop 0"), ("1020", "1016"),
                                  (PRODUCT, "v_mov_b32 v5, 0")):
                with self.subTest(after):
                    self.assertEqual(self.results(old.replace("v_mul_f32", "v_mul_f32_e64"), old.replace(before, after), status=(0, 1)),
                                     "different")

    def test_floats_have_a_tolerance_and_integers_none(self):
        def times(factor):
            return f"{PRODUCT}\nv_mul_f32 v5, {factor}, v5"
        for old in (REVERSE, BARE):
            self.assertEqual([self.results(old, old.replace(PRODUCT, times(factor)), *options)
                              for factor,
                              options in ((1.000001, []), (1.002, []), (1.002, ["--tolerance=1"]), (1.000001, ["--tolerance=0"]))],
                             ["same", "different", "same", "different"])
        halves = UNTYPED.replace(PRODUCT, "v_mov_b32 v6, 0x3c003c00\nv_pk_mul_f16 v5, v6, v4")
        self.assertEqual([self.results(halves, halves.replace("0x3c003c00", factor)) for factor in ("0x3c013c01", "0x3c403c40")],
                         ["same", "different"])
        counts = UNTYPED.replace(STORE, "v_add_u32 v5, 20000, v0\n" + STORE)
        self.assertEqual(self.results(counts, counts.replace("20000", "20001")), "different")

    def test_what_is_not_known_is_said(self):
        other = REVERSE.replace("v_mul_f32", "v_add_f32")
        for new, reason in ((other.replace("[256, 1, 1]", "[128, 1, 1]"), "tile or"), (REVERSE.replace("s2, 10", "s2, 11"), "tile or"),
                            (other.replace("name: x", "name: t").replace("name: y", "name: x"), "other arguments"),
                            (other.replace(STORE, STORE + "\n.long 0xffffffff"), "new version did not finish")):
            with self.subTest(reason):
                self.assertEqual(self.results(REVERSE, new, status=(0, 1, 3)), "unknown")
                self.assertIn(reason, self.reason)
        self.assertEqual(self.results(REVERSE, REVERSE.replace("s2, 10", "s2, 11")), "unknown")
        self.assertIn("(with results not compared)", self.report["verdict"])
        self.assertEqual(self.results(REVERSE, REVERSE.replace("s2, 10", "s2, 11"), "--grid=2"), "different")
        scatter = UNTYPED.replace(STORE, "global_store_dword v4, v5, s[6:7]")
        self.assertEqual(self.results(scatter, scatter.replace("v4, v5, s[6:7]", "v4, v0, s[6:7]")), "unknown")
        self.assertIn("far from its pointer", self.reason)
        silent = REVERSE.replace(STORE, "s_mov_b64 exec, 0\n" + STORE)
        self.assertEqual((self.results(silent, silent.replace("1020", "1016")), self.reason),
                         ("unknown", "neither version stored anything"))

    def test_only_what_has_changed_is_run(self):
        negated = REVERSE.replace(PRODUCT, "v_mul_f32_e64 v5, s8, -v4")
        for count in (3, 70):
            old = {f"k{index}": REVERSE.replace("v_mul_f32", "v_mul_f32_e64") for index in range(count)}
            functions = self.functions(0, joined(**old),
                                       joined(**{**old, "k1": negated, "k2": old["k2"].replace(STORE, "s_nop 1\n" + STORE)}))
            self.assertEqual({function["name"]: function["results"] for function in functions},
                             {**dict.fromkeys(old, "same"), "k1": "different"})
            self.assertEqual([function["name"] for function in functions if function["made_up"]], ["k1"])

    def test_a_table_beside_the_code_counts(self):
        table = "s_getpc_b64 s[10:11]\ns_add_u32 s10, s10, table@rel32@lo+4\ns_addc_u32 s11, s11, table@rel32@hi+12\n" \
                "s_load_dword s8, s[10:11], 0\ns_waitcnt lgkmcnt(0)\n"
        old = REVERSE.replace(PRODUCT, table + PRODUCT).replace(".rodata\n", ".rodata\ntable: .float 2.0\n")
        self.assertEqual([self.results(old, new) for new in (old, old.replace("2.0", "3.0"))], ["same", "different"])

    def test_compare_warns_of_a_new_error(self):
        self.write("old.s", REVERSE)
        self.write("new.s", FAULTY)
        self.assertIn("new.s: warning: reverse has a new error", self.run_tool(0, "simulate", "old.s", "--compare", "new.s").stderr)


if __name__ == "__main__":
    unittest.main()
