"""Devices: those that are listed, and those that a file describes."""
import json
import unittest

import jsonschema

from black_box import ROOT, BlackBoxTest
from launched_kernel import ARGUMENTS, kernel

VALIDATOR = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/schemas/device.schema.json").read_text()))
MI300X = {"version": 1, "name": "mine", "gpu": "gfx942", "compute_units": 304, "dies": 8, "l2_mib": 4, "mall_mib": 256,
          "clock_mhz": 2100, "mall_gb_per_s": 5800, "dram_gb_per_s": 3960}
COPY = kernel(f"{ARGUMENTS}v_lshl_add_u32 v1, s2, 8, v0\nv_lshlrev_b32 v1, 4, v1\nglobal_load_dwordx4 v[4:7], v1, s[4:5]\n"
              "s_waitcnt vmcnt(0)")


class DeviceFileTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        self.write("k.s", COPY)

    def launch(self, *options):
        return self.json(0, "simulate", "--grid=20000", "--no-advice", *options, "k.s")["kernels"][0]

    def described(self, device):
        VALIDATOR.validate(device)
        return self.launch("--device-file", self.write("device.json", json.dumps(device)))

    def test_a_file_with_a_listed_devices_figures_gives_its_time(self):
        own = self.described(MI300X)
        self.assertEqual((own["launch"]["device"], own["microseconds"]), ("mine", self.launch("--device=mi300x")["microseconds"]))

    def test_a_base_gives_what_the_file_leaves_out(self):
        slower = self.described({"version": 1, "name": "slow", "base": "MI300X", "dram_gb_per_s": 1980})
        self.assertEqual(slower["microseconds"], self.described({**MI300X, "dram_gb_per_s": 1980})["microseconds"])
        self.assertGreater(slower["microseconds"], 1.5 * self.described(MI300X)["microseconds"])

    def test_a_bad_file_is_refused_with_the_reason(self):
        for change, reason in (({"version": 2}, "version 2"), ({"gpu": "gfx1"}, "gfx1"), ({"base": "mi1"}, "mi1"), ({"cus": 4}, "cus"),
                               ({"dies": 7}, "each die"), ({"dies": 0}, "dies"), ({"clock_mhz": "fast"}, "clock_mhz"),
                               ({"l2_mib": 2**64 - 1}, "l2_mib"), ({"mall_gb_per_s": 0}, "mall_gb_per_s"), ({"name": None}, "name"),
                               ({"gpu": "gfx1100", "compute_units": 1, "dies": 1}, "even"), ({"gpu": "gfx90a"}, "has none"),
                               ({"gpu": "gfx950"}, "does not run on mine")):
            self.write("device.json", json.dumps({**MI300X, **change}))
            self.assertIn(reason, self.run_tool(2, "simulate", "--device-file=device.json", "k.s").stderr)
        for text in ("[]", "{", json.dumps({"version": 1, "name": "bare", "gpu": "gfx942"})):
            self.write("device.json", text)
            self.assertIn("device.json: error", self.run_tool(2, "simulate", "--device-file=device.json", "k.s").stderr)
        self.write("device.json", json.dumps(MI300X))
        self.assertIn("excludes", self.run_tool(2, "simulate", "--device=mi300x", "--device-file=device.json", "k.s").stderr)

    def test_every_listed_device_times_a_launch(self):
        self.write("k.s", "v_mov_b32 v1, 0\ns_endpgm\n")
        names = [row.split()[0] for row in self.run_tool(0, "devices").stdout.splitlines()[1:]]
        self.assertLessEqual({"rx6900xt", "w7900", "8060s"}, set(names))
        for name in names:
            self.assertEqual(self.launch("--grid=64", "--device", name)["launch"]["device"], name)


if __name__ == "__main__":
    unittest.main()
