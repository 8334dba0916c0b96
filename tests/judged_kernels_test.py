"""The emulator judges the proofs, the repairs and the optimiser on random kernels. It shares no reasoning with them.

SEED=7 KERNELS=1000 tries more, and prints how many of each outcome there were.
"""
import collections
import os
import sys
import unittest

from black_box import BlackBoxTest
from random_kernel import INPUT_WORDS, OUTPUT_WORDS, RandomKernel

FIRST_SEED = 100_000 * int(os.environ.get("SEED", 0))
KERNELS = int(os.environ.get("KERNELS", 36))
NUMBERS = (0, 2, 5)


class JudgedKernelsTest(BlackBoxTest):
    def emulate(self, name, number, *options):
        """The rules that were broken, what was stored, and whether the schedule changed that."""
        report = self.json((0, 1), "run", name, "--arg", f"n={number}", "--buffer", f"in=random:u32:{INPUT_WORDS}",
                           "--buffer", f"out=zeros:{4 * OUTPUT_WORDS}", "--save", "out=out.bin", *options)
        rules = {finding["rule"] for file in report["files"] for finding in file["findings"]}
        return rules, (self.folder / "out.bin").read_bytes(), bool(report["files"][0]["run"]["corruptions"])

    def judge_repair(self, seed, tally):
        self.write("bare.s", RandomKernel(seed, is_blunt=False).text())
        self.run_tool((0, 1), "fix-waits", "bare.s", "-o", "fixed.s")
        file = self.json((0, 1), "verify-waits", "fixed.s")["files"][0]
        reported = {finding["rule"] for finding in file["findings"]}
        runs = [self.emulate("fixed.s", number, "--worst-case") for number in NUMBERS]
        shown = set().union(*(rules for rules, _, _ in runs))
        self.assertLessEqual(shown, {"lds-race"})
        for rules, _, is_corrupted in runs:
            self.assertTrue(rules or not is_corrupted, "the worst schedule changes a run that has no finding")
        is_proven = file["lds"]["complete"] and not reported
        self.assertFalse(is_proven and shown, "a run shows a race in a kernel that was proven to have none")
        verdict = "proven" if is_proven else "reported" if "lds-race" in reported else "unproven"
        tally[f"repaired: {verdict}, and {'a' if shown else 'no'} run shows a race"] += 1
        tally["repaired: the worst schedule changes the result"] += any(is_corrupted for _, _, is_corrupted in runs)

    def judge_optimiser(self, seed, tally):
        blunt = self.write("unpadded.s", RandomKernel(seed, is_blunt=True).text())
        self.run_tool((0, 1), "fix-waits", blunt, "-o", "blunt.s")
        if self.run_tool((0, 1), "fix-waits", "--optimize", "--assume-plain", "blunt.s", "-o", "tuned.s").returncode != 0:
            return
        for number in NUMBERS:
            rules, expected, _ = self.emulate("blunt.s", number)
            if rules:
                continue
            for schedule in (["--worst-case"], ["--seed", str(seed + 1)]):
                self.assertEqual(self.emulate("tuned.s", number, *schedule), (set(), expected, False))
            tally["optimised: runs that give the blunt kernel's result"] += 1
        tally["optimised: kernels that were changed"] += (self.folder / "blunt.s").read_text() != (self.folder / "tuned.s").read_text()

    def test_no_run_contradicts_a_proof_or_an_edit(self):
        tally = collections.Counter()
        for seed in range(FIRST_SEED, FIRST_SEED + KERNELS):
            with self.subTest(seed=seed):
                self.judge_repair(seed, tally)
                self.judge_optimiser(seed, tally)
        if "KERNELS" in os.environ:
            print(*(f"{count:6}  {name}" for name, count in sorted(tally.items())), sep="\n", file=sys.stderr)
        # The judge must have had both kinds before it.
        for name in ("repaired: proven, and no run shows a race", "repaired: reported, and a run shows a race",
                     "repaired: the worst schedule changes the result", "optimised: kernels that were changed"):
            self.assertGreater(tally[name], KERNELS // 20, name)


if __name__ == "__main__":
    unittest.main()
