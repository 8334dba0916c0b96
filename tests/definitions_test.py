"""The check that CI makes for a name that is defined twice."""
import subprocess
import unittest

from black_box import ROOT, BlackBoxTest


class DefinitionsTest(BlackBoxTest):
    def check(self, first, second):
        paths = [self.write(f"{layer}.h", f"namespace wavecnt::inline {layer} {{\n{text}\n}}\n")
                 for layer, text in (("lanes", first), ("sim", second))]
        return subprocess.run([ROOT / "tools/check_definitions.py", *paths], capture_output=True, text=True)

    def test_two_definitions_fail(self):
        for first, second in (("struct Wave { int a; };", "class Wave {};"), ("enum class Wave { kOne };", "struct Wave {};"),
                              ("inline int Wave(int a) { return 1; }", "int Wave(int a) { return 2; }"),
                              ("inline constexpr int Wave = 1;", "inline constexpr int Wave = 2;")):
            with self.subTest(first):
                run = self.check(first, second)
                self.assertEqual(run.returncode, 1)
                self.assertRegex(run.stderr, "sim.h:2: error: wavecnt::Wave is also defined at .*lanes.h:2")

    def test_what_cannot_clash_passes(self):
        for second in ("struct Wave;", "namespace { struct Wave {}; }", "struct Unit { struct Wave {}; };"):
            with self.subTest(second):
                self.assertEqual(self.check("struct Wave {};", second).returncode, 0)


if __name__ == "__main__":
    unittest.main()
