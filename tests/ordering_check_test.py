#!/usr/bin/env python3
"""The ordering check of tools/check_optimize.py must be able to fail."""
import runpy
import sys
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / "tools"
sys.path.append(str(TOOLS))
lost_ordering = runpy.run_path(str(TOOLS / "check_optimize.py"))["lost_ordering"]
RELEASE = """.type k,@function
k:
  global_store_b32 v0, v1, s[0:1]
  {}
  v_mov_b32 v2, 0
  {}
  global_atomic_add_u32 v0, v2, s[2:3] scope:SCOPE_DEV
  s_endpgm
"""
WAIT = "s_wait_storecnt 0x0"


class OrderingCheckTest(unittest.TestCase):
    def test_a_later_wait_keeps_the_ordering(self):
        self.assertEqual(lost_ordering(RELEASE.format(WAIT, ""), RELEASE.format("", WAIT), 0x1200), "")

    def test_a_dropped_or_misdirected_wait_loses_it(self):
        for wait in ("", "s_wait_loadcnt 0x0", "s_wait_storecnt 0x1"):
            self.assertIn("global_atomic", lost_ordering(RELEASE.format(WAIT, ""), RELEASE.format(wait, ""), 0x1200))

    def test_only_plain_accesses_may_come_to_overlap_and_stores_only_if_that_is_assumed(self):
        text = ".type k,@function\nk:\n{}\n{}\n{}\ns_waitcnt vmcnt(0) lgkmcnt(0)\ns_endpgm\n".format
        load, store = "global_load_dword v1, v0, s[0:1]", "global_store_dword v0, v2, s[0:1]"
        for earlier, later, modes in ((load, load, [False, True]), (load, store, [True]), (load + " sc1", load, []),
                                      (load, load + " sc1", []),
                                      (load, "s_barrier", []), ("ds_read_b32 v1, v0", "ds_write_b32 v0, v2", [False, True]),
                                      ("global_load_lds_dword v0, s[0:1]", store, []), ("image_sample v1, v0, s[0:7], s[8:11]", store, []),
                                      ("s_load_dword s2, s[0:1]", store, [])):
            before, after = text(earlier, "s_waitcnt vmcnt(0) lgkmcnt(0)", later), text(earlier, "", later)
            self.assertEqual([mode for mode in (False, True) if not lost_ordering(before, after, 0x942, mode)], modes, (earlier, later))


if __name__ == "__main__":
    unittest.main()
