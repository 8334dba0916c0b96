"""verify-waits reports every mutant of a real kernel whose result the emulator shows to change."""
import json
import sys
import unittest

from black_box import ROOT, WAVECNT, BlackBoxTest
from compiled_kernels import everyday_gemm, triton_rownorm


class JudgeMutantsTest(BlackBoxTest):
    def test_mutants_that_change_the_result_are_reported(self):
        cases = []
        for name, launch in (("gemm", everyday_gemm(n=128)), ("rownorm", triton_rownorm("gfx1201"))):
            (self.folder / name).mkdir()
            cases.append({"name": name, "file": str(launch.path), "arguments": launch.arguments(self.folder / name), "outputs": ["16"]})
        cases[1]["file"] = self.assemble("k", "gfx1201", launch.path.read_text()).name
        self.write("cases.json", json.dumps(cases))
        self.call(sys.executable, ROOT / "tools/judge_mutants.py", WAVECNT, "cases.json", "--count=16", "--details=details.json")
        changed = [mutant for mutant in json.loads((self.folder / "details.json").read_text()) if mutant["is_changed"]]
        self.assertEqual({mutant["case"] for mutant in changed}, {"gemm", "rownorm"})
        self.assertGreaterEqual({mutant["kind"] for mutant in changed}, {"wait-removed", "wait-loosened", "barrier-removed"})
        self.assertTrue(all(mutant["reported_rules"] and mutant["run_rules"] for mutant in changed))


if __name__ == "__main__":
    unittest.main()
