"""repeated-fence and wide-fence, on what clang and Triton compile."""
import re
import unittest

from black_box import ROOT, BlackBoxTest

SOURCE = ROOT / "tests/fence_rules.hip"
RULES = ("--perf", "--only=repeated-fence,wide-fence")


class FenceRulesTest(BlackBoxTest):
    def compiled(self, gpu, *flags):
        self.call("clang-22", "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-O3", "-S", "-w", f"--offload-arch={gpu}",
                  *flags, SOURCE, "-o", "k.s")
        return "k.s"

    def told(self, path):
        """The message for each kernel, rule and kind of fence."""
        told = {}
        for finding in self.findings(0, *RULES, path):
            self.assertEqual((finding["severity"], finding["edits"]), ("perf", []))
            kind = "invalidate" if "invalidate" in finding["message"] else "write-back"
            told[finding["function"], f"{finding['rule'].removesuffix('-fence')} {kind}"] = finding["message"]
        return told

    def test_each_gpu_is_told_of_the_fences_that_it_has(self):
        marked = {(name, mark) for name, marks in re.findall(r"KERNEL (\w+).*// (.*)", SOURCE.read_text()) for mark in marks.split(", ")}
        for gpu in ("gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"):
            with self.subTest(gpu):
                writes_back = gpu in ("gfx942", "gfx950", "gfx1250")
                expected = {(name, mark) for name, mark in marked if writes_back or mark.endswith("invalidate")}
                self.assertEqual(set(self.told(self.compiled(gpu))), expected)

    def test_each_wave_keeps_the_invalidate_of_l0_only_where_the_workgroup_has_two(self):
        for gpu, kept in (("gfx1100", "buffer_gl0_inv"), ("gfx1201", "global_inv scope:SCOPE_SE")):
            for flags in ((), ("-mcumode",)):
                messages = self.told(self.compiled(gpu, *flags)).values()
                self.assertEqual({kept in message for message in messages}, {not flags}, (gpu, flags))

    def test_with_tgsplit_every_wave_needs_its_invalidate(self):
        self.assertEqual(self.told(self.compiled("gfx90a", "-mtgsplit")), {})
        text = (self.folder / self.compiled("gfx942", "-mtgsplit")).read_text()
        for path in ("k.s", self.assemble("whole", "gfx942", text)):
            told = self.told(path)
            self.assertIn(("last_block", "repeated write-back"), told)
            self.assertNotIn(("last_block", "repeated invalidate"), told)
            self.assertIn("buffer_inv sc0", told["within_the_workgroup", "wide invalidate"])

    def test_the_saving_is_what_the_simulator_gives(self):
        path = self.compiled("gfx950")
        saving = float(re.search(r"about ([\d.]+) us", self.told(path)["all_release", "repeated write-back"])[1])
        every, one = (self.json(0, "simulate", "--grid=256", "--workgroup-size=256", f"--kernel={name}", path)["kernels"][0]["microseconds"]
                      for name in ("all_release", "one_releases"))
        self.assertAlmostEqual(every - one, 3 * saving, delta=saving / 2)

    def test_they_need_perf_and_heed_ignore(self):
        text = (self.folder / self.compiled("gfx950")).read_text()
        self.assertEqual([finding for finding in self.findings((0, 1), "k.s") if finding["rule"].endswith("-fence")], [])
        self.write("k.s", re.sub(r"buffer_wbl2.*", r"\g<0> ; wavecnt: ignore=repeated-fence,wide-fence", text))
        self.assertEqual({mark for _, mark in self.told("k.s")}, {"repeated invalidate", "wide invalidate"})

    def test_the_optimiser_leaves_every_fence(self):
        def fences(path):
            return re.findall(r"buffer_(?:wbl2|inv).*", (self.folder / path).read_text())
        self.run_tool(0, "fix-waits", "--optimize", "--kernel=all_release", self.compiled("gfx950"), "-o", "fast.s")
        self.assertEqual(fences("fast.s"), fences("k.s"))

    def test_triton_leaves_its_fences_to_one_wave(self):
        paths = sorted((ROOT / "tests/triton").glob("locked_sum.*.s"))
        self.assertEqual([self.told(path) for path in paths], [{}] * 5)


if __name__ == "__main__":
    unittest.main()
