"""Follows each kernel's first piece of advice in its source, and compares the simulated gain with the promised one.

It prints the figures that docs/accuracy.md has.
"""
import unittest

from advised_kernels import kernels_of
from black_box import BlackBoxTest

# Those of later.hip that are known to be off by more, each with the reason.
MISSED = {
    "transpose_plain": "it gets no advice, since the simulator finds that the edit gains next to nothing",
    "blur_columns": "the trial gives the rows of a stencil more reuse than its new workgroups have",
}


class FollowedAdviceTest(BlackBoxTest):
    def follow(self, source):
        """The kernels whose gain is off by more than a quarter of the promise."""
        missed = set()
        for kernel in kernels_of(source).values():
            before, after = kernel.simulated(self.folder), kernel.simulated(self.folder, followed=True)
            gained = 100 * (1 - after["microseconds"] / before["microseconds"])
            if not before["advice"]:
                missed.add(kernel.name)
                print(f"| `{kernel.name}` | {before['target']} | None | | {gained:.0f}% |")
                continue
            advice = before["advice"][0]
            self.assertEqual(advice["kind"], kernel.labels["advice"], kernel.name)
            promised = advice["gain_percent"]
            print(f"| `{kernel.name}` | {before['target']} | `{advice['kind']}` | {promised:.0f}% | {gained:.0f}% |")
            if abs(gained - promised) > promised / 4:
                missed.add(kernel.name)
        return missed

    def test_the_kernels_that_the_advice_was_built_on(self):
        self.assertEqual(self.follow("first.hip"), set())

    def test_kernels_that_were_written_later(self):
        self.assertLessEqual(self.follow("later.hip"), set(MISSED))


if __name__ == "__main__":
    unittest.main()
