"""Getting about in the page: the search, the timeline, the keyboard and the history."""
import json
import re
import unittest

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from page_browser import FAR_LOAD, SECOND, TARGET, PageTest, in_firefox_too, numbers_in
from triton_cache import metadata

LOOP = ".L{0}:\nglobal_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v1, v1\ns_cbranch_scc1 .L{0}\n"


class NavigationTest(PageTest):
    def picture(self):
        return self.each("#timeline", "e.toDataURL()")

    def travel(self, entries):
        """Back or Forward. A driver's own command may return before the page has heard of it."""
        self.browser.execute_async_script("addEventListener('popstate', () => arguments[1]()); history.go(arguments[0])", entries)

    def assert_found(self, query, kernel, number):
        self.search(query)
        self.assertEqual((self.kernel(), self.chosen(), self.text("#matches")[:4]), (kernel, number, "1 of"), query)
        self.find("#listing").send_keys(Keys.HOME)

    def test_the_search_counts_goes_both_ways_and_starts_in_the_chosen_kernel(self):
        self.load(FAR_LOAD + SECOND)
        self.choose_kernel(1)
        self.find("#search").send_keys("S_WAITCNT")
        self.assertEqual(self.text("#matches"), "2 found, 1 in other kernels")
        for keys, line, count in (((Keys.ENTER,), "212", "1"), ((Keys.ENTER,), "205", "2"), ((Keys.SHIFT, Keys.ENTER), "212", "1")):
            self.find("#search").send_keys(*keys)
            self.assertEqual((self.chosen(), self.text("#matches")[:6]), (line, f"{count} of 2"))

    @in_firefox_too
    def test_a_line_of_another_kernel_is_shown_with_that_kernels_figures(self):
        self.load(FAR_LOAD + SECOND)
        ways = {"search": lambda: self.search("ds_read"),
                "click": lambda: self.find('.row[data-row="210"] .text').click(),
                "arrows": lambda: self.find("#listing").send_keys(Keys.DOWN * 6),
                "address": lambda: self.browser.get(self.page.as_uri() + "#kernel=0&row=210")}
        for name, go in ways.items():
            self.open()
            self.assertEqual(self.kernel(), "k")
            go()
            self.assertEqual((self.text("#selection summary"), self.kernel()), ("line 211 · ran 1 time", "second"), name)
        self.load_file("k.s", "--kernel=k")
        for query, title in (("ds_read", "line 211 · in no kernel of this report"), ("filler", "line 5")):
            self.search(query)
            self.assertEqual(self.text("#selection summary"), title)

    def test_the_search_reaches_the_other_code_objects(self):
        (self.folder / "cache").mkdir()
        for folder, source in (("A", FAR_LOAD), ("B", TARGET + SECOND)):
            self.write(f"cache/{folder}/k.amdgcn", source)
            self.write(f"cache/{folder}/k.json", json.dumps(metadata(shared=0)))
        self.load_file("cache")
        self.assert_found("ds_read_b32   v1", "second", "4")
        self.assert_found("line 205", "k", "205")

    @in_firefox_too
    def test_the_search_takes_a_place_as_any_report_writes_it(self):
        self.write("use.inc", ".macro USE\nv_mov_b32 v9, 205\n.endm\n")
        second = SECOND.replace("  v_mov", ".loc 1 15 3\nUSE\n.loc 1 150\n  v_mov")
        source = f'{FAR_LOAD}.include "use.inc"\n.file 1 "src/multi.cl"\n{second}'
        self.load(source)
        for query in ("205", "line 205", " Line  205 ", ":205", "k.s:205", "./k.s:205:3:"):
            self.assert_found(query, "k", "205")
        for query in ("line 2 of use.inc", "use.inc:2", "multi.cl:15", "src/multi.cl:15:3"):
            self.assert_found(query, "second", "2")
        for query, count in (("205", "2 found"), ("multi.cl:15", "1 found"), ("line 9999", "0 found"), ("ti.cl:15", "0 found"),
                             ("s[0:1]", "1 found"), ("(", "2 found")):
            self.find("#search").clear()
            self.find("#search").send_keys(query)
            self.assertEqual(self.text("#matches")[:7], count, query)
        self.assemble("k", "gfx942", source + ".type k,@function\n")
        self.load_file("k.co")
        self.search("v_mov_b32_e32 v9")
        address = self.chosen()
        number = int(address, 16)
        for query in (address, address[2:], f"{number:012X}:", str(number), f"k.co:{address}", "multi.cl:15", "line 15"):
            self.assert_found(query, "second", address)

    @in_firefox_too
    def test_the_timeline_zooms_pans_names_and_jumps(self):
        self.load(FAR_LOAD, "--trip", ".Lloop=1")
        whole, picture = self.range(), self.picture()
        ActionChains(self.browser).scroll_from_origin(ScrollOrigin.from_element(self.find("#timeline")), 0, -400).perform()
        zoomed = self.range()
        self.assertTrue(whole[0] < zoomed[0] < zoomed[1] < whole[1], zoomed)
        self.assertNotEqual(self.picture(), picture)
        self.point_at_timeline(0).click_and_hold().move_by_offset(-200, 0).release().perform()
        panned = self.range()
        self.assertGreater(panned[0], zoomed[0])
        self.assertAlmostEqual(panned[1] - panned[0], zoomed[1] - zoomed[0], delta=1)

        self.find("#search").send_keys("global_load", Keys.ENTER)
        self.assertEqual(self.chosen(), "4")
        self.point_at_timeline(0).perform()
        self.assertRegex(self.find("#tip").text, r"vmcnt in wave 0\n.* at line 205\ns_waitcnt vmcnt\(0\)")
        self.point_at_timeline(0).click().perform()
        self.assertEqual(self.chosen(), "205")
        self.find("#zoom-fit").click()
        self.assertEqual(self.range(), whole)

    def test_a_long_run_is_coarsened_and_says_so(self):
        run = self.load(FAR_LOAD.replace("s[0:1]", "s[0:1] ; wavecnt: hit=dram"), "--trip", ".Lloop=1000000")
        self.assertIn("coarsened", run.stderr)
        self.assertIn("coarsened", self.text("#timeline-notes"))
        self.assertLess(self.page.stat().st_size, 5_000_000)
        self.point_at_timeline(300).perform()
        self.assertRegex(self.find("#tip").text, r"vmcnt in wave 0\n9\d\.\d% of these [\d,]+ cycles, longest at line 205")

    def test_a_loop_zooms_to_one_iteration_and_the_tip_follows(self):
        self.load(FAR_LOAD.replace("s[0:1]", "s[0:1] ; wavecnt: latency=300"), "--waves=1")
        self.point_at_timeline(300).perform()
        tip = self.find("#tip").text
        self.browser.execute_script("document.querySelector('#loops a').click()")
        self.assertNotEqual(self.find("#tip").text, tip)
        first, last = self.range()
        self.assertAlmostEqual(last - first, float(re.search(r"([\d.]+) cycles", self.text("#loops .figure"))[1]), delta=20)

    @in_firefox_too
    def test_a_loop_in_a_coarsened_timeline_zooms_or_says_why_not(self):
        loops = LOOP.format("first") + ".Lbrief:\ns_cbranch_scc1 .Lbrief\n" + LOOP.format("last")
        self.load(TARGET + f"k:\n{loops}s_endpgm\n", "--trip=.Lfirst=200000", "--trip=.Lbrief=2", "--trip=.Llast=200000", "--waves=1")
        _, end = self.range()
        self.find("#fold-timeline").click()
        seen = []
        for index in range(3):
            self.find("#zoom-fit").click()
            self.find(f"#loops .entry:nth-of-type({index + 1}) a").click()
            seen.append((self.find("#timeline-status").text, *self.range()))
        self.assertTrue(self.find("#timeline").is_displayed())
        self.assertIn("a typical iteration of .Lfirst", seen[0][0])
        self.assertAlmostEqual(seen[0][2] - seen[0][1], numbers_in(self.text("#loops .figure"))[0], delta=50)
        self.assertRegex(seen[1][0], r"cannot show \.Lbrief|runs \.Lbrief here")
        self.assertRegex(seen[2][0], r"runs \.Llast here, where the timeline has only sums.*--trip")
        self.assertAlmostEqual(seen[2][1] / end, 0.5, delta=0.01)
        self.assertAlmostEqual(seen[2][2] / end, 1, delta=0.01)

    def test_the_keyboard_steps_through_lines_and_slices(self):
        self.load(FAR_LOAD)
        self.assertIn("names none", self.text("#sources"))
        for key, line in ((Keys.DOWN, "206"), (Keys.UP, "205"), (Keys.ENTER, "4"), (Keys.HOME, "1"), (Keys.END, "208")):
            self.find("#listing").send_keys(key)
            self.assertEqual(self.chosen(), line)
        self.assertEqual(self.find("#scroller").value_of_css_property("outline-style"), "solid")
        seen = []
        for _ in range(6):
            self.find("#timeline").send_keys(Keys.RIGHT)
            seen.append(self.chosen())
            self.assertIn(f"line {seen[-1]}", self.find("#tip").text)
        self.assertEqual(list(dict.fromkeys(seen))[:3], ["4", "205", "206"])

    @in_firefox_too
    def test_the_address_keeps_the_place(self):
        self.load(FAR_LOAD + SECOND)
        self.choose_kernel(1)
        self.find(".chosen a").click()
        self.browser.refresh()
        self.assertEqual((self.kernel(), self.chosen()), ("second", "211"))
        self.travel(-1)
        self.assertEqual(self.chosen(), "212")
        self.travel(-1)
        self.assertEqual((self.kernel(), self.chosen()), ("k", "205"))
        self.assertTrue(self.find(".chosen a").get_attribute("href").endswith("#kernel=0&row=3"))
        self.browser.get(self.page.as_uri() + "#kernel=7&row=-1")
        self.assertEqual(self.chosen(), "205")

    @in_firefox_too
    def test_back_returns_to_where_a_run_of_steps_began(self):
        self.load(FAR_LOAD)
        self.find("#listing").send_keys(Keys.UP * 3)
        self.search("line 100")
        self.find("#timeline").send_keys(Keys.RIGHT * 2)
        self.assertNotEqual(self.chosen(), "100")
        for entries, line in ((-1, "100"), (-1, "202"), (-1, "205"), (1, "202")):
            self.travel(entries)
            self.assertEqual(self.chosen(), line)
        self.find("#listing").send_keys(Keys.UP * 2)
        self.travel(-1)
        self.assertEqual(self.chosen(), "202")

    @in_firefox_too
    def test_a_reload_keeps_the_theme_and_the_layout(self):
        def looks():
            return self.find("body").value_of_css_property("background-color"), self.find("#listing").size

        self.load(FAR_LOAD)
        first = looks()
        self.find("#theme").click()
        self.find("#fold-timeline").click()
        self.find("#splitter").send_keys(Keys.LEFT)
        chosen = looks()
        self.assertTrue(chosen[0] != first[0] and all(chosen[1][side] != first[1][side] for side in ("width", "height")), chosen)
        self.browser.refresh()
        self.assertEqual(looks(), chosen)
        self.find("#theme").click()
        self.browser.refresh()
        self.assertEqual(looks()[0], first[0])

    def test_it_works_in_a_frame_that_may_store_nothing(self):
        self.load(FAR_LOAD)
        self.browser.get(self.write("frame.html", '<iframe sandbox="allow-scripts" src="report.html" width=1200 height=700>').as_uri())
        self.browser.switch_to.frame(0)
        self.addCleanup(self.browser.switch_to.default_content)
        self.find("#theme").click()
        self.assertEqual((self.chosen(), len(self.texts("html.dark"))), ("205", 1))


if __name__ == "__main__":
    unittest.main()
