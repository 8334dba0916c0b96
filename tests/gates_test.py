"""The ways in which a broken version could pass `diff` or `simulate --compare`."""
import json
import unittest

import jsonschema
from black_box import ROOT, BlackBoxTest, target
from launched_kernel import ARGUMENTS, kernel, repeated
from newer_inputs_test import wheel

PROOFS = ROOT / "tests/proofs"
SCHEMAS = {name: json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text()) for name in ("diff", "simulate")}
USE = "ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\nv_mul_f32 v2, v1, v1\n"
FAULT = USE.replace("s_waitcnt lgkmcnt(0)\n", "")
LOOP = ".Lloop:\nglobal_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v3, v1\ns_cbranch_scc1 .Lloop\n"
# Each wave reads what its neighbour wrote.
EXCHANGE = "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\nds_write_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_barrier\n" \
           "ds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[0:1]\n"
RACE = EXCHANGE.replace("s_barrier\n", "")
CALL = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]\n"


def functions(**bodies):
    return target("gfx942:xnack-") + "".join(f".type {name},@function\n{name}:\n{body}s_endpgm\n" for name, body in bodies.items())


def callee(body, name="f"):
    return f".type {name},@function\n{name}: ; wavecnt: callable\ns_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n{body}s_setpc_b64 s[30:31]\n"


class GateTest(BlackBoxTest):
    def versions(self, old, new):
        self.write("old.s", old)
        self.write("new.s", new)

    def diff(self, status, old, new, *options):
        self.versions(old, new)
        self.report = self.json(status, "diff", *options, "old.s", "new.s")
        jsonschema.validate(self.report, SCHEMAS["diff"])
        return {function["name"]: function for function in self.report["functions"]}

    def compare(self, status, *options):
        report = self.json(status, "simulate", "old.s", "--compare", "new.s", *options)
        jsonschema.validate(report, SCHEMAS["simulate"])
        return report

    def proofs(self, name):
        return [(PROOFS / f"{name}.{version}.s").read_text() for version in ("old", "new")]


class FindingsTest(GateTest):
    def test_a_second_producer_is_a_new_error(self):
        old, new = self.proofs("diff-second-producer")
        finding, = self.diff(1, old, new)["k"]["new_findings"]
        self.assertEqual((finding["line"], finding["producer"]["line"]), (16, 14))
        function = self.diff(0, new, old)["k"]
        self.assertEqual((function["new_findings"], len(function["cured_findings"])), ([], 1))
        self.diff(0, new, new.replace("v10", "v12"))

    def test_a_fault_that_is_further_from_its_cure_is_new(self):
        hazard = "v_readfirstlane_b32 s0, v1\ns_nop {}\nglobal_load_dword v2, v0, s[0:1]\n"
        loads = "ds_read_b32 v1, v0\nglobal_load_dword v2, v0, s[0:1]\ns_waitcnt vmcnt({})\nv_mov_b32 v3, v2\n"
        for body, better, worse in ((hazard, 2, 0), (loads, 1, 2)):
            better, worse = functions(k=body.format(better)), functions(k=body.format(worse))
            finding, = self.diff(1, better, worse)["k"]["new_findings"]
            self.assertIn("now worse", finding["message"])
            self.diff(0, worse, better)

    def test_a_further_use_of_a_stale_register_is_new(self):
        body = "ds_read_b64 v[2:3], v0\nv_mov_b32 v4, v2\n{}v_mul_f32 v5, v3, v3\n"
        finding, = self.diff(1, functions(k=body.format("s_waitcnt lgkmcnt(0)\n")), functions(k=body.format("")))["k"]["new_findings"]
        self.assertIn("v3", finding["message"])

    def test_code_that_neither_version_lets_it_check_is_named(self):
        hidden = "s_setpc_b64 s[8:9]\n"
        self.diff(0, functions(k=hidden + USE), functions(k=hidden + FAULT))
        self.assertIn("has no new error, still has 1 unchecked place", self.report["verdict"])

    def test_a_part_that_can_no_longer_be_read(self):
        good = functions(k=USE).encode()
        self.write("old.whl", wheel({"k.s": good}))
        self.write("new.whl", wheel({"k.s": good, "other.hsaco": b"lost"}))
        self.assertIn("1 new unchecked place", self.json(3, "diff", "old.whl", "new.whl")["verdict"])
        self.run_tool(0, "diff", "new.whl", "new.whl")

    def test_a_cure_in_rewritten_code_excuses_no_fault_elsewhere(self):
        drain = "s_waitcnt lgkmcnt(0)\ns_sleep 1\n"
        other = "v_mov_b32 v5, 1\n" + USE.replace("v1, v0", "v1, v5 offset:8")
        self.diff(1, functions(k=FAULT + drain + other), functions(k=drain + other.replace("s_waitcnt lgkmcnt(0)\n", "")))

    def test_a_selected_kernel_is_checked_with_what_it_calls(self):
        found = self.diff(1, functions(k=CALL) + callee(USE), functions(k=CALL) + callee(FAULT), "--kernel", "k")
        self.assertEqual([finding["rule"] for finding in found["f"]["new_findings"]], ["missing-wait"])
        self.assertTrue(found["k"]["fault"])

    def test_a_lost_proof_is_in_every_format(self):
        old, new = self.proofs("diff-proof-lost")
        function = self.diff(0, old, new)["k"]
        self.assertEqual(function["proof"], "lost")
        reason = next(one["reason"] for one in function["assumptions"] if one["kind"] != "simulation")
        self.assertEqual([(finding["rule"], finding["severity"]) for finding in function["new_findings"]], [("lds-race", "warning")])
        self.assertIn(" has 1 new warning, loses the proof of no LDS race in k", self.report["verdict"])
        for command in (["diff", "old.s", "new.s"], ["simulate", "old.s", "--compare", "new.s"]):
            for form in ("text", "html"):
                shown = self.run_tool(0, *command, "--format", form).stdout
                self.assertIn(self.report["verdict"], shown)
                self.assertIn(reason, shown)
        self.assertEqual(self.diff(0, new, old)["k"]["proof"], "gained")
        self.assertEqual(self.diff(0, old, old)["k"]["proof"], "holds")
        self.assertEqual(self.diff(0, new, new.replace("v_xor_b32", "s_nop 0\nv_xor_b32"))["k"]["proof"], "absent")
        self.assertIn("is not proven free of LDS races in k", self.report["verdict"])

    def test_fail_on_unproven_fails_a_lost_proof_and_not_an_old_doubt(self):
        old, new = self.proofs("diff-proof-lost")
        self.diff(1, old, new, "--fail-on=unproven")
        self.assertIn("--fail-on unproven", self.report["failures"][0])
        self.diff(0, new, new, "--fail-on=unproven")
        self.diff(1, functions(a="", b=""), new + functions(a="", b=""), "--fail-on=unproven")


class ManyFunctionsTest(GateTest):
    """Past 64 functions, those that are the same are passed over."""
    FILLER = ".text\n" + "".join(f".type other{index},@function\nother{index}:\ns_endpgm\n" for index in range(70))

    def changed(self, status, text, old, new):
        self.assertIn(old, text)
        found = self.diff(status, text + self.FILLER, text.replace(old, new) + self.FILLER)
        self.assertIsNone(found["other0"]["cycles"])
        self.assertIsNotNone(found["k"]["cycles"])
        return found["k"]

    def test_metadata(self):
        function = self.changed(1, kernel(RACE, threads=64, lds=1024), "size: [64, 1, 1]", "size: [128, 1, 1]")
        self.assertEqual((function["status"], function["changed_settings"]), ("changed", ["metadata"]))

    def test_the_descriptor(self):
        text = kernel(USE, fields=".amdhsa_user_sgpr_dispatch_ptr 0")
        self.assertEqual(self.changed(0, text, "dispatch_ptr 0", "dispatch_ptr 1")["changed_settings"], ["descriptor"])

    def test_annotations(self):
        silenced = kernel(FAULT.replace("v1, v1", "v1, v1 ; wavecnt: ignore=missing-wait"))
        self.assertEqual(self.changed(1, silenced, "ignore=missing-wait", "keep")["changed_settings"], ["annotations"])
        self.changed(0, kernel(LOOP.replace(".Lloop:", ".Lloop: ; wavecnt: trip=9")), "trip=9", "trip=2")
        self.assertIn("(with other annotations)", self.report["verdict"])

    def test_any_operand_or_modifier(self):
        for line, old, new in (("ds_read2_b32 v[2:3], v0 offset0:1 offset1:2", "offset1:2", "offset1:64"),
                               ("v_mov_b32_dpp v1, v0 row_shl:1", "row_shl:1", "row_shr:1"),
                               ("v_lshl_add_u32 v1, v0, 2, 4", "2, 4", "2, 8"),
                               ("v_add_u32_sdwa v1, v0, v0 src0_sel:BYTE_0", "BYTE_0", "BYTE_1")):
            self.changed(0, kernel(line), old, new)

    def test_a_callee(self):
        text = functions(k=CALL) + callee("s_sleep 1\n") + callee("s_sleep 90\n", "g")
        for old, new in (("s_sleep 1\n", "s_sleep 90\n"), ("f@rel32", "g@rel32")):
            cycles = self.changed(0, text, old, new)["cycles"]
            self.assertGreater(cycles["after"], cycles["before"] + 1000)

    def test_code_that_has_only_moved_is_passed_over(self):
        found = self.diff(0, functions(k=CALL) + callee(USE) + self.FILLER, functions(k=CALL) + self.FILLER + callee(USE))
        self.assertEqual([name for name, function in found.items() if function["cycles"] or function["status"] != "same"], [])


class TimeTest(GateTest):
    def test_max_cycles_holds_for_an_added_kernel(self):
        old, new = functions(k=USE), functions(k=USE, slow="s_sleep 100\n" * 4)
        cycles = self.diff(1, old, new, "--max-cycles=5000")["slow"]["new_cycles"]
        self.assertEqual(self.report["failures"], [f"new.s: error: slow takes {cycles} cycles, more than --max-cycles 5000"])
        self.diff(0, old, new, f"--max-cycles={cycles}")

    def test_max_cycles_holds_for_an_unchanged_kernel_among_many(self):
        text = functions(slow="s_sleep 100\n" * 4, **{f"k{index}": "" for index in range(70)})
        self.diff(1, text, text, "--max-cycles=5000")

    def test_a_run_that_no_longer_ends_fails(self):
        endless = functions(k=".Lspin:\ns_branch .Lspin\n")
        self.diff(1, functions(k=USE), endless, "--max-instructions=100")
        self.diff(0, endless, endless, "--max-instructions=100")
        self.diff(1, endless, endless, "--max-instructions=100", "--max-cycles=1000000")

    def test_fewer_resident_waves_are_no_speed_up(self):
        body = ARGUMENTS + repeated("v_add_f32 v1, v1, v1\n" * 8 + "s_sleep 1")
        function = self.diff(1, kernel(body), kernel(body, lds=65536), "--arg=n=8", "--max-slowdown=10")["k"]
        self.assertLess(function["cycles"]["after"], function["cycles"]["before"])
        self.assertGreater(function["cycles_for_equal_waves"]["after"], 1.1 * function["cycles"]["before"])
        self.assertIn("more time", self.report["verdict"])

    def test_a_file_of_callable_functions_is_timed(self):
        old = target("gfx942") + callee("") + callee("", "g")
        self.diff(1, old, target("gfx942") + callee("") + callee("s_sleep 50\n", "g"), "--max-slowdown=10")

    def test_a_trip_count_follows_the_loop_of_a_callee(self):
        old = functions(k=CALL) + callee(LOOP)
        function = self.diff(0, old, old.replace(".Lloop", ".Lother"), "--trip=.Lloop=50")["k"]
        self.assertEqual(function["instructions"]["before"], function["instructions"]["after"])
        self.assertGreater(function["instructions"]["after"], 200)


class CompareTest(GateTest):
    def test_a_new_race_leads_every_format_and_is_no_speed_up(self):
        self.diff(1, kernel(EXCHANGE, lds=1024), kernel(RACE, lds=1024))
        self.assertRegex(self.report["verdict"], "^new.s has 1 new error.*, so its time means nothing;")
        report = self.compare(0)
        self.assertEqual(list(report)[:3], ["schema_version", "verdict", "new_findings"])
        self.assertEqual((report["verdict"], report["new_findings"]), (self.report["verdict"], self.report["functions"][0]["new_findings"]))
        self.assertEqual(report["comparisons"], [self.report["functions"][0] | {"other": "new.s"}])
        run = self.run_tool(0, "simulate", "old.s", "--compare", "new.s")
        self.assertRegex(run.stdout, r"\Ak in new.s: 1 new error.*\nnew.s:\d+:\d+: error: .*\[lds-race\]")
        self.assertEqual(run.stdout.splitlines()[-1], report["verdict"])
        self.assertNotIn("less time", run.stdout)
        self.assertIn("new.s: warning: k has a new error", run.stderr)
        self.compare(1, "--max-slowdown=1000")

    def test_other_loops_and_the_guesses_are_in_every_format(self):
        function = self.diff(0, functions(k=LOOP + LOOP.replace(".Lloop", ".Lsecond")), functions(k=LOOP))["k"]
        self.assertIn("less time in the simulator (with other loops)", self.report["verdict"])
        caveat, = function["caveats"]
        guess = next(one["reason"] for one in function["before_assumptions"] if ".Lsecond" in one["reason"])
        self.assertEqual(self.compare(0)["comparisons"][0]["caveats"], [caveat])
        for command in (["diff", "old.s", "new.s"], ["simulate", "old.s", "--compare", "new.s"]):
            for form in ("text", "html"):
                shown = self.run_tool(0, *command, "--format", form).stdout
                for text in (self.report["verdict"], caveat, "assumed of old.s: " + guess):
                    self.assertIn(text, shown)

    def test_every_kernel_of_many_is_compared_in_its_order(self):
        bodies = {f"k{index}": f"s_sleep {index}\n" for index in range(70)}
        self.versions(functions(**bodies), functions(**dict(reversed((bodies | {"k3": "s_sleep 99\n"}).items()))))
        report = self.compare(0)
        self.assertEqual([(one["name"], one["cycles"]["before"]) for one in report["comparisons"]],
                         [(one["name"], one["cycles"]) for one in report["kernels"]])
        self.assertEqual([one["name"] for one in report["comparisons"] if one["cycles"]["after"] != one["cycles"]["before"]], ["k3"])

    def test_the_first_version_may_be_standard_input(self):
        self.write("new.s", functions(k=FAULT))
        self.assertIn("1 new error", self.run_tool(0, "simulate", "-", "--compare", "new.s", input=functions(k=USE)).stdout)


if __name__ == "__main__":
    unittest.main()
