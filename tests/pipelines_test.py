"""Generated pipelines of direct loads, whose safety follows from their parameters and not from running them.

A stage is `loads` direct loads into one of `slots` buffers. The prologue issues `depth` stages. Each iteration issues one
more, waits, reads the oldest as the next wave has loaded it, and the epilogue reads the last `depth`. The trip count is an
argument. PIPELINES sets how many are tried, and SEED which.
"""
import os
import random
import re
import sys
import unittest
from collections import Counter
from dataclasses import dataclass, replace

from black_box import BlackBoxTest
from kernel_text import ANY_VALUES, kernel

COUNT = int(os.environ.get("PIPELINES", "120"))
SEED = int(os.environ.get("SEED", "0"))


@dataclass(frozen=True)
class Pipeline:
    gpu: str
    waves: int
    slots: int
    depth: int
    loads: int
    unroll: int
    ring: str  # How a slot is picked.
    count: int
    epilogue: tuple[int, ...]
    barrier_before_reads: bool
    barrier_after_reads: bool

    def lacks_barrier(self):
        # A slot that has been read is refilled one iteration later if there is only one to spare.
        return not self.barrier_before_reads or (self.slots == self.depth + 1 and not self.barrier_after_reads)

    def loosest(self):
        return (self.depth * self.loads, *((self.depth - 1 - step) * self.loads for step in range(self.depth)))

    def repaired(self):
        """A wait is tightened only if no earlier one has retired its stage."""
        counts = []
        for count, limit in zip((self.count, *self.epilogue), self.loosest()):
            counts.append(count if min([count, *counts]) <= limit else limit)
        return replace(self, count=counts[0], epilogue=tuple(counts[1:]))

    def text(self):
        is_async = self.gpu == "gfx1250"
        lane_bytes = 16 if self.gpu in ("gfx950", "gfx1250") else 4
        piece = lane_bytes * (32 if is_async else 64)
        tile = piece * self.waves
        barrier = ["s_barrier_signal -1", "s_barrier_wait -1"] if is_async else ["s_barrier"]
        add = "v_add_nc_u32" if is_async else "v_add_u32"

        def slot(counter):
            if self.ring == "mask":
                return [f"s_and_b32 s10, {counter}, {self.slots - 1}", f"s_mul_i32 s10, s10, {tile * self.loads}",
                        f"s_add_u32 {counter}, {counter}, 1"]
            return [f"s_mul_i32 s10, {counter}, {tile * self.loads}", f"s_add_u32 {counter}, {counter}, 1",
                    f"s_cmp_eq_u32 {counter}, {self.slots}", f"s_cselect_b32 {counter}, 0, {counter}"]

        def issue():
            lines = slot("s13")
            for load in range(self.loads):
                lines += [f"s_add_u32 s11, s10, {load * tile}"]
                lines += [f"{add} v3, s11, v1", "global_load_async_to_lds_b128 v3, v1, s[4:5]"] if is_async else [
                    "s_add_u32 m0, s11, s12", "s_nop 0", f"buffer_load_dword{'x4' * (lane_bytes == 16)} v1, s[4:7], 0 offen lds"]
            return lines

        def consume(count, has_barrier):
            lines = [f"s_wait_asynccnt {count}" if is_async else f"s_waitcnt vmcnt({count})", *barrier * has_barrier, *slot("s14"),
                     f"{add} v4, s10, v2"]
            lines += [f"{'ds_load' if is_async else 'ds_read'}_b32 v{8 + load}, v4 offset:{load * tile}" for load in range(self.loads)]
            return lines + ["s_wait_dscnt 0" if is_async else "s_waitcnt lgkmcnt(0)"] + [
                f"v_add_f32 v7, v7, v{8 + load}" for load in range(self.loads)]

        lines = ["s_load_dword s8, s[0:1], 0", f"v_mul_u32_u24 v1, {lane_bytes}, v0", f"v_xor_b32 v2, {piece}, v1", "s_mov_b32 s13, 0",
                 "s_mov_b32 s14, 0", "v_readfirstlane_b32 s12, v1", "s_wait_kmcnt 0" if is_async else "s_waitcnt lgkmcnt(0)"]
        lines += issue() * self.depth + [".Lloop:"]
        for _ in range(self.unroll):
            lines += issue() + consume(self.count, self.barrier_before_reads) + barrier * self.barrier_after_reads
            lines += ["s_sub_u32 s8, s8, 1", "s_cmp_eq_u32 s8, 0", "s_cbranch_scc1 .Ltail"]
        lines += ["s_branch .Lloop", ".Ltail:"]
        for count in self.epilogue:
            lines += consume(count, True)
        return kernel(self.gpu, "\n".join(lines), self.waves * (32 if is_async else 64))


def pipeline(choices):
    depth, loads = choices.randrange(4), choices.randint(1, 2)
    slots = depth + choices.randint(1, 2)
    near = [max(limit + choices.choice([0, 0, 0, 0, 0, -1, -2, 1, 2]), 0) for limit in range(depth * loads, -1, -loads)]
    return Pipeline(choices.choice(["gfx90a", "gfx942", "gfx950", "gfx1250"]), choices.choice([2, 4]), slots, depth, loads,
                    choices.randint(1, 3), choices.choice(["wrap", "mask"]) if slots in (1, 2, 4) else "wrap", near[0], tuple(near[1:]),
                    choices.random() < 0.9, choices.random() < 0.6)


def counts(text):
    return [int(count, 0) for count in re.findall(r"(?:vmcnt\(|asynccnt )(\w+)", text)]


class PipelinesTest(BlackBoxTest):
    RULES = ("--only", "lds-race,lds-dma-wait,barrier-wait,barrier-mismatch")

    def check(self, case):
        self.write("k.s", case.text())
        is_safe = not case.lacks_barrier() and case.repaired() == case
        report = self.json(0 if is_safe else 1, "verify-waits", *self.RULES, "k.s")["files"][0]
        self.assertEqual(report["lds"]["gaps"], [])
        self.assertEqual({finding["rule"] for finding in report["findings"]}, set() if is_safe else {"lds-race"})
        if case.lacks_barrier():
            self.assertIn("no barrier between", self.run_tool(1, "fix-waits", *self.RULES, "k.s").stderr)
            return "lack a barrier"
        self.assertEqual(counts(self.run_tool(0, "fix-waits", *self.RULES, "k.s").stdout), counts(case.repaired().text()))
        return "safe" if is_safe else "have a wait too loose"

    def test_races_follow_from_the_parameters(self):
        choices = random.Random(SEED)
        kinds = Counter()
        for case in (pipeline(choices) for _ in range(COUNT)):
            with self.subTest(case):
                kinds[self.check(case)] += 1
        print(dict(kinds), file=sys.stderr)
        self.assertEqual(len(kinds), 3)

    def test_a_drained_pipeline_gets_the_loosest_counts(self):
        for gpu, depth, loads, unroll in (("gfx942", 1, 2, 1), ("gfx950", 3, 1, 2), ("gfx1250", 2, 2, 1)):
            with self.subTest(gpu):
                drained = Pipeline(gpu, 4, depth + 2, depth, loads, unroll, "wrap", 0, (0,) * depth, True, False)
                self.write("k.s", drained.text())
                loosest = drained.loosest()
                optimised = self.run_tool(0, "fix-waits", "--optimize", *ANY_VALUES, "k.s").stdout
                self.assertEqual(counts(optimised), [loosest[0]] * unroll + list(loosest[1:]))

    def test_nothing_is_loosened_where_accesses_already_meet(self):
        text = Pipeline("gfx942", 4, 4, 2, 1, 1, "mask", 0, (1, 0), True, False).text()
        self.write("k.s", text.replace(".Lloop:", "ds_read_b32 v8, v2\ns_waitcnt lgkmcnt(0)\n.Lloop:"))
        self.assertEqual(counts(self.run_tool(0, "fix-waits", "--optimize", *ANY_VALUES, "k.s").stdout)[0], 0)

    def test_nothing_is_loosened_for_one_grid(self):
        text = Pipeline("gfx942", 4, 4, 2, 1, 1, "mask", 0, (1, 0), True, False).text()
        by_id = text.replace("\nk:\n", "\nk:\nv_lshlrev_b32 v20, 2, v0\nv_lshl_add_u32 v20, s2, 2, v20\nds_read_b32 v21, v20\n"
                             "s_waitcnt lgkmcnt(0)\ns_barrier\n")
        for source, count in ((text, 1), (by_id, 0)):
            self.write("k.s", source)
            report = self.json(0, "verify-waits", "--only", "excessive-wait,lds-race", "--grid", "1", "k.s")["files"][0]
            self.assertTrue(report["lds"]["complete"])
            self.assertEqual(sum("direct loads" in finding["message"] for finding in report["findings"]), count)

    def test_nothing_is_loosened_for_one_argument_or_an_unknown_address(self):
        text = Pipeline("gfx942", 4, 4, 2, 1, 1, "mask", 0, (1, 0), True, False).text()
        for source, flags, count in ((text, [], 1), (text, ["--arg", "n=4"], 0), (text.replace(".Ltail:",
                                                                                               ".Ltail: ds_write_b32 v20, v0"), [], 0)):
            self.write("k.s", source)
            findings = self.findings(0, "--only", "excessive-wait,lds-race", *flags, "k.s")
            self.assertEqual(sum("direct loads" in finding["message"] for finding in findings), count)


if __name__ == "__main__":
    unittest.main()
