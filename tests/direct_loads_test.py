"""Random kernels of direct loads, barriers, reads and stores. Optimising must lose no order that shows in their results.

Both waves run the same instructions, so the order of any two follows from counting along one trace. KERNELS sets how many
are tried, and SEED which.
"""
import os
import random
import re
import unittest

from black_box import ROOT, BlackBoxTest
from kernel_text import kernel

COUNT = int(os.environ.get("KERNELS", "40"))
SEED = int(os.environ.get("SEED", "0"))
TRIPS = 3


def random_kernel(choices):
    is_async = choices.random() < 0.3
    drain = "s_wait_asynccnt 0" if is_async else "s_waitcnt vmcnt(0)"
    barrier = "s_barrier_signal -1\ns_barrier_wait -1" if is_async else "s_barrier"

    def step():
        slot = choices.randrange(6)
        load = (f"v_add_nc_u32 v5, {1024 * slot}, v1\nglobal_load_async_to_lds_b32 v5, v1, s[4:5]" if is_async else
                f"s_add_u32 m0, s8, {1024 * slot}\ns_nop 0\nglobal_load_lds_dword v1, s[4:5]") + f" ; load {slot}"
        whose, address = choices.choice([("own", "v1"), ("other", "v2")])
        read = (f"{'ds_load' if is_async else 'ds_read'}_b32 v3, {address} offset:{1024 * slot} ; {whose} {slot}\n" +
                ("s_wait_dscnt 0" if is_async else "s_waitcnt lgkmcnt(0)"))
        store = f"global_store_{'b32' if is_async else 'dword'} v1, v0, s[4:5] ; store 0"
        return choices.choices([f"{load}\n{drain}\n{barrier}", f"{load}\n{drain}", barrier, f"{read}\n{barrier}", read, store, drain,
                                "v_fma_f32 v9, v9, v9, v9\n" * 20], [4, 1, 2, 3, 1, 1, 1, 2])[0]

    def steps(most):
        return "\n".join(step() for _ in range(choices.randint(1, most)))

    return kernel("gfx1250" if is_async else "gfx942", f"""
        s_mov_b64 s[4:5], s[0:1]
        v_lshlrev_b32 v1, 2, v0
        v_xor_b32 v2, {128 if is_async else 256}, v1
        s_mov_b32 s9, {TRIPS}
        v_readfirstlane_b32 s8, v1
        {steps(3)}
.Lloop:
        {steps(4)}
        s_sub_u32 s9, s9, 1
        s_cmp_lg_u32 s9, 0
        s_cbranch_scc1 .Lloop
        {steps(4)}""", threads=64 if is_async else 128)


def orders(text):
    """Each pair of a load and a later access that it is known to precede, by their places among the accesses."""
    before, loop, after = re.split(r"\.Lloop:|s_cbranch_scc1 \.Lloop", text)
    accesses, queue, finished, announced, found = [], [], set(), set(), set()
    for line in (before + loop * TRIPS + after).split("\n"):
        if wait := re.search(r"(?:vmcnt\(|asynccnt )(\w+)", line):
            while len(queue) > int(wait[1], 0):
                finished.add(queue.pop(0))
        if re.search(r"s_barrier(_signal|\b)", line):
            announced |= finished
        if access := re.search(r"; (load|own|other|store) (\d)", line):
            kind, slot, place = access[1], access[2], len(accesses)
            for load, (earlier, its_slot) in enumerate(accesses):
                if earlier == "load" and (kind == "store" or slot == its_slot) and kind != "load":
                    found |= {(load, place, who) for who, known in (("own", finished), ("other", announced))
                              if load in known and kind in (who, "store")}
            accesses.append((kind, slot))
            if kind == "load" or "global_store_dword" in line:
                queue.append(place)

    def is_used(load):
        return any(kind in ("own", "other") and slot == accesses[load][1] for kind, slot in accesses[load:])

    return {(load, later, who) for load, later, who in found if who == "own" or is_used(load)}


class DirectLoadsTest(BlackBoxTest):
    def test_no_order_is_lost(self):
        choices = random.Random(SEED)
        passed_barriers = 0
        for number in range(COUNT):
            text = random_kernel(choices)
            self.write("k.s", text)
            optimised = self.run_tool((0, 1), "fix-waits", "--optimize", *["--assume-plain"] * (number % 2), "k.s").stdout
            self.assertEqual(orders(text) - orders(optimised), set(), text + optimised)
            passed_barriers += bool(re.search(r"; load \d\s+s_barrier", optimised))
        self.assertGreater(passed_barriers, COUNT // 10)

    def test_every_stage_of_a_long_pipeline_is_tuned(self):
        text = (ROOT / "tests/cases/dma-pipeline-drained.bad.s").read_text()
        stage = text[text.index(".Lloop:\n") + len(".Lloop:\n"):text.index("\ts_sub_u32 s13")]
        self.write("k.s", text.replace(stage, stage * 100))
        self.assertEqual(self.run_tool(0, "fix-waits", "--optimize", "k.s").stdout.count("s_waitcnt vmcnt(2)"), 100)


if __name__ == "__main__":
    unittest.main()
