"""A wait that masked blocks repeat for one load moves up to that load, unless it may order memory."""
import unittest

from black_box import BlackBoxTest
from launched_kernel import kernel

PLAIN_STORE = "global_store_dword v0, v9, s[0:1]"


def copies(store=PLAIN_STORE, between="", wait="s_waitcnt vmcnt(0)"):
    return f"""global_load_dwordx2 v[6:7], v0, s[0:1]
s_cmp_eq_u32 s2, 7
s_cbranch_scc1 .Lsecond
s_waitcnt vmcnt(0)
global_load_dword v9, v[6:7], off
s_waitcnt vmcnt(0)
{store}
.Lsecond:
{wait}
{between}
global_load_dword v9, v[6:7], off offset:4
s_waitcnt vmcnt(0)
global_store_dword v0, v9, s[0:1] offset:4"""


class HoistingTest(BlackBoxTest):
    def moves_up(self, body, *options, gpu="gfx942"):
        self.write("k.s", kernel(body, gpu))
        findings = self.findings(0, "--perf", "--only=excessive-wait", *options, "k.s")
        return any("from before a branch" in finding["message"] for finding in findings)

    def test_two_waits_become_one_before_the_branch(self):
        self.assertTrue(self.moves_up(copies()))
        self.run_tool(0, "fix-waits", "--optimize", "--in-place", "k.s")
        lines = (self.folder / "k.s").read_text().split("\n")
        code = [line.split()[0] for line in lines if line.strip().startswith(("s_wait", "s_cbranch", "global_"))]
        self.assertEqual(code[:9], ["global_load_dwordx2", "s_waitcnt", "s_cbranch_scc1", "global_load_dword", "s_waitcnt",
                                    "global_store_dword", "global_load_dword", "s_waitcnt", "global_store_dword"])

    def test_a_wait_that_may_order_memory_stays(self):
        for body in (copies(store=PLAIN_STORE + " sc0 sc1"), copies(store="global_atomic_add v0, v9, s[0:1]"),
                     copies(between="s_barrier"), copies(between="s_load_dword s4, s[0:1], 0"), copies(between="ds_write_b32 v0, v0"),
                     copies(between="global_load_dword v8, v0, s[0:1] sc1"), copies(between="global_store_dword v0, v0, s[0:1]"),
                     copies(wait="s_waitcnt vmcnt(0) ; wavecnt: keep")):
            self.assertFalse(self.moves_up(body), body)

    def test_where_a_volatile_store_looks_plain_it_takes_the_users_word(self):
        self.assertFalse(self.moves_up(copies(), gpu="gfx90a"))
        self.assertTrue(self.moves_up(copies(), "--assume-plain", gpu="gfx90a"))


if __name__ == "__main__":
    unittest.main()
