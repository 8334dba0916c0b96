"""The page of a GPU's trace, which is about the gap between measured and simulated."""
import re
import unittest

from made_up_trace import TraceMaker
from page_browser import PageTest, in_firefox_too, numbers_in


class TracePageTest(PageTest, TraceMaker):
    def setUp(self):
        super().setUp()
        self.traced = self.trace()
        self.load_file(self.traced)
        [self.report] = self.json(0, "simulate", self.traced)["kernels"]
        figures = [(line["line"], line["measured_stall_cycles"], line["stall_cycles"]) for line in self.report["lines"]]
        self.lines = [[line, measured, simulated, simulated - measured] for line, measured, simulated in figures]
        self.gaps = sorted((line for line in self.lines if line[3] != 0), key=lambda line: -abs(line[3]))

    def rows(self, selector, cells):
        return [numbers_in(text) for text in self.each(selector, f"[...e.querySelectorAll('{cells}')].map(c => c.textContent).join(' ')")]

    @in_firefox_too
    def test_it_opens_at_the_largest_gap_and_ranks_the_rest_in_cycles(self):
        self.assertGreater(len(self.gaps), 1)
        self.assertEqual(self.rows("#gaps .gaps > div:has(a)", "a, .figure"), self.gaps[:6])
        self.assertEqual(self.chosen(), str(self.gaps[0][0]))
        self.assertNotIn("%", self.text("#rows, #gaps, #measured, #hottest, #sources"))
        self.assertRegex(self.text(".chosen .origin"), r"^k\.hip:\d+$")

    @in_firefox_too
    def test_each_line_that_ran_has_both_figures_even_if_they_are_0(self):
        self.resize(1100, 1100)
        self.assertIn(0, [measured for _, measured, _, _ in self.lines])
        self.assertEqual(self.rows("#rows .row:not(.idle, .remark)", ".number, .traced"), self.lines)
        self.assertEqual(self.cut_off("#rows .traced, #rows .text, .titles .traced, .gaps .figure"), [])

    def test_lines_are_tinted_by_their_gap_and_not_by_their_stalls(self):
        self.search("line 1")
        self.resize(1400, 1100)
        tints = dict(self.each("#rows .row:not(.idle, .remark)", "[Number(e.firstChild.textContent), e.style.background]"))
        for line, _, _, gap in self.lines:
            strength = int(28 * abs(gap / self.gaps[0][3]) + 0.5)
            self.assertRegex(tints[line], rf"--{'over' if gap > 0 else 'under'}\) {strength}%" if gap else "^$")

    @in_firefox_too
    def test_the_header_has_the_error_in_a_waves_life(self):
        error = float(re.search(r"life of a wave is off by ([-+\d.]+)%", self.run_tool(0, "simulate", self.traced).stdout)[1])
        self.assertLess(error, -20)
        self.assertIn(f"life in the simulator is {-error}% shorter than on the GPU", self.text("#accuracy"))
        self.assertNotIn("cycles", self.text("#totals"))
        lives, run = self.rows("#against .gaps > div:not(.quiet)", ".figure")
        self.assertEqual((lives[2], run[:2]), (error, [self.report["measured"]["cycles"], self.report["cycles"]]))


if __name__ == "__main__":
    unittest.main()
