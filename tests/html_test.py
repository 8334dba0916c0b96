#!/usr/bin/env python3
"""Loads the HTML report in headless Chromium and uses it. $WAVECNT is the program's path."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from black_box import WAVECNT
from gates_test import EXCHANGE, RACE
from launched_kernel import column_reads, kernel

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
# The load on line 4 is out of sight of its wait on line 205.
FAR_LOAD = TARGET + "k:\n.Lloop:\n  global_load_dword v1, v0, s[0:1]\n" + "; filler\n" * 200 + """  s_waitcnt vmcnt(0)
  v_add_f32 v3, v1, v1
  s_cbranch_scc1 .Lloop
  s_endpgm
"""
SECOND = ".type second,@function\nsecond:\n  ds_read_b32 v1, v0\n  s_waitcnt lgkmcnt(0)\n  v_mov_b32 v2, v1\n  s_endpgm\n"
SAMPLE = Path(__file__).resolve().parents[1] / "examples/triton/gemm.gfx942.s"


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-smooth-scrolling", "window-size=1400,900"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.page = self.folder / "report.html"

    def tearDown(self):
        # A script's error shows here, and so does whatever the page's policy refuses.
        self.assertEqual(self.browser.get_log("browser"), [])

    def load(self, source, *arguments, status=0, name="k.s"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(source.encode(errors="surrogateescape"))
        return self.load_file(name, *arguments, status=status)

    def load_file(self, name, *arguments, status=0):
        run = subprocess.run([WAVECNT, "simulate", "--format", "html", "-o", self.page, name, *arguments],
                             cwd=self.folder, capture_output=True, text=True, errors="replace")
        self.assertIn(run.returncode, (0, 1) if status is None else (status,), run.stderr)
        self.browser.get(self.page.as_uri())
        return run

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        self.settle()
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        self.settle()
        return self.browser.execute_script("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def range(self):
        return [int(number.replace(",", "")) for number in re.findall(r"[\d,]+", self.text("#range"))]

    def picture(self):
        self.settle()
        return self.browser.execute_script("return document.getElementById('timeline').toDataURL()")

    def point_at_timeline(self, x):
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(self.find("#timeline"), x, 8)

    def test_advice_links_to_its_costliest_line(self):
        self.load(column_reads(20000), "--arg=n=8")
        self.assertRegex(self.text("#advice"), r"Saves \d+%: .*pad each row")
        self.find("#advice a").click()
        self.assertIn("ds_read_b32", self.text(".chosen .text"))

    def test_it_opens_at_the_worst_wait_which_links_to_its_load(self):
        self.load(FAR_LOAD)
        self.assertRegex(self.text("#bottleneck"), r"The worst instruction, at line 205, takes \d+%, and waits for line 4")
        self.assertEqual(self.texts(".chosen .number, .chosen .count, .chosen .cause"), ["205", "8", "vmcnt ← line 4"])
        self.assertRegex(self.text("#loops"), r"\.Lloop×8[\d.]+ cycles each")
        self.assertIn("default trip count of 8", self.text("#assumptions"))
        self.assertNotIn("4", self.texts("#rows .number"))
        self.find(".chosen a").click()
        self.assertEqual(self.texts(".chosen .number, .chosen .text"), ["4", "  global_load_dword v1, v0, s[0:1]"])
        self.assertIn("Held upline 205", self.text("#selection"))
        self.assertFalse(self.find("#kernels").is_displayed())

    def test_findings_and_stale_reads_stand_under_their_lines(self):
        self.load(TARGET + "k:\nglobal_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\ns_endpgm\n", status=1)
        self.assertRegex(self.text("#rows .text"), r"v2, v1\nerror: stale  v1 is stale.*\nerror: missing-wait .*line 3\ns_endpgm")
        self.assertEqual(self.texts("#selection .repair"), ["line 4: insert s_waitcnt vmcnt(0) before this line"])
        self.load(TARGET + "k:\nv_mov_b32 v2, v1\ns_waitcnt vmcnt(0)\ns_endpgm\n")
        self.assertRegex(self.text("#rows .text"), r"vmcnt\(0\)\nperf: redundant-wait .*\ns_endpgm")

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
        self.assertEqual(self.text(".chosen .number"), "4")
        self.point_at_timeline(0).perform()
        self.assertRegex(self.find("#tip").text, r"vmcnt in wave 0\n.* at line 205\ns_waitcnt vmcnt\(0\)")
        self.point_at_timeline(0).click().perform()
        self.assertEqual(self.text(".chosen .number"), "205")
        self.find("#zoom-fit").click()
        self.assertEqual(self.range(), whole)

    def test_each_kernel_has_its_own_figures_and_comparison(self):
        (self.folder / "other.s").write_text(FAR_LOAD + SECOND.replace("  s_endpgm", "  s_sleep 9\n  s_endpgm"))
        self.load(FAR_LOAD + SECOND, "--compare", "other.s")
        self.assertIn("From this file to other.s", self.text("#comparison"))
        self.assertEqual(self.texts("#comparison .slower"), [])
        Select(self.find("#kernels")).select_by_index(1)
        self.assertEqual(self.text(".chosen .cause"), "lgkmcnt ← line 211")
        self.assertRegex(self.text("#comparison"), r"sleep0 → \d+ new")

    def test_a_binary_shows_disassembly_addresses_and_source_lines(self):
        (self.folder / "k.s").write_text(FAR_LOAD + ".type k,@function\n")
        subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-g", "k.s", "-o", "k.o"],
                       cwd=self.folder, check=True)
        self.load_file("k.o")
        self.assertEqual(self.texts(".heading .text"), ["k:"])
        self.assertEqual(self.texts(".chosen > :not(.heat, .share)"), ["0x8", "8", "vmcnt ← 0x0", "  s_waitcnt vmcnt(0)", "k.s:205"])
        self.find(".chosen a").click()
        self.assertIn("global_load_dword v1, v0, s[0:1]from k.s:4", self.text("#selection"))

    def test_hostile_text_stays_text(self):
        markup = "</script><img src=x onerror=alert(1)><!--<script>{{script}}&lt;"
        name = "<img src=x onerror=alert(2)>"
        source = TARGET + f'.type "{name}",@function\n"{name}":\n"<b>":\n  s_nop 0 ; {markup} \udcff\udcc0\n' \
                          '  s_cbranch_scc1 "<b>"\n  s_endpgm\n'
        path = "</script><!--\udcfe.s"
        self.load(source, "--compare", path, name=path)
        self.assertEqual(self.texts("#name"), [name])
        self.assertIn(f"; {markup} \ufffd\ufffd", self.texts(".comment"))
        self.assertEqual(self.texts("#loops a"), ["<b>"])
        self.assertIn("</script><!--\ufffd.s", self.text("#path"))
        self.assertIn("</script><!--\ufffd.s", self.text("#comparison"))
        self.assertEqual((len(self.texts("img")), len(self.texts("script"))), (0, 2))
        self.assertNotIn("<img", self.page.read_text(encoding="utf-8"))

    def test_the_policy_runs_no_other_script(self):
        self.load(FAR_LOAD)
        self.page.write_text(self.page.read_text().replace("</body>", "<script>document.title = 'ran'</script></body>"))
        self.browser.refresh()
        self.assertEqual(self.browser.title, "k – wavecnt")
        self.assertIn("Content Security Policy", self.browser.get_log("browser")[0]["message"])

    def test_few_of_40000_lines_are_in_the_document(self):
        body = "  global_load_dword v1, v0, s[0:1]\n  v_mov_b32 v3, 0\n  s_waitcnt vmcnt(0)\n  v_add_f32 v2, v1, v1\n"
        self.load(TARGET + "k:\n" + body * 10_000 + "  s_endpgm\n")
        for share, line in ((0.5, "20000"), (1, "40003"), (0, "1")):
            self.browser.execute_script("const box = arguments[0]; box.scrollTop = arguments[1] * (box.scrollHeight - box.clientHeight)",
                                        self.find("#listing"), share)
            self.assertIn(line, self.texts("#rows .number"))
            self.assertLess(len(self.texts("body *")), 1500)
        self.find("#search").send_keys("31234", Keys.ENTER)
        self.assertEqual(self.text(".chosen .number"), "31234")
        self.assertLess(self.page.stat().st_size, 5_000_000)

    def test_a_launch_shows_its_time_its_conflicts_and_what_took_no_effect(self):
        body = "k:\nv_lshlrev_b32 v1, 7, v0\nds_read_b32 v2, v1\ns_cbranch_execnz .Lend\nds_read_b32 v3, v1 ; wavecnt: latency=9\n"
        self.load(TARGET + body + ".Lend: s_endpgm\n", "--grid=1000")
        self.assertRegex(self.text("#totals"), r"^[\d.]+ µs")
        self.assertIn("1000 workgroups", self.text("#launch"))
        self.assertIn("ds_read_b32 v2, v1", self.text("#conflicts"))
        self.assertIn("lanes 0-31 share a bank, 128 bytes apart", self.text("#conflicts"))
        self.assertIn("latency= took no effect", self.text("#findings"))
        self.assertFalse(self.find("#measured-title").is_displayed())

    def test_a_long_run_is_coarsened_and_says_so(self):
        run = self.load(FAR_LOAD.replace("s[0:1]", "s[0:1] ; wavecnt: hit=dram"), "--trip", ".Lloop=1000000")
        self.assertIn("coarsened", run.stderr)
        self.assertIn("coarsened", self.text("#timeline-notes"))
        self.assertLess(self.page.stat().st_size, 5_000_000)
        self.point_at_timeline(300).perform()
        self.assertRegex(self.find("#tip").text, r"vmcnt in wave 0\n9\d\.\d% of these [\d,]+ cycles, longest at line 205")

    def test_a_comparison_gives_its_verdict_and_both_versions_of_a_line(self):
        (self.folder / "other.s").write_text(FAR_LOAD.replace("  s_waitcnt vmcnt(0)", "  s_sleep 20\n  s_waitcnt vmcnt(0) lgkmcnt(0)"))
        self.load(FAR_LOAD, "--compare", "other.s")
        self.assertRegex(self.text("#verdict .slower"), r"other.s has no new error, and takes [\d.]+% more time")
        self.assertEqual((self.texts("#comparison .removed")[0], self.texts("#comparison .added")[0]),
                         ("s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0) lgkmcnt(0)"))
        self.assertIn("line 205, there line 206", self.text("#comparison"))
        self.find("#search").send_keys("1", Keys.ENTER)
        self.browser.find_element(By.ID, "comparison").find_element(By.LINK_TEXT, "line 205").click()
        self.assertEqual(self.text(".chosen .number"), "205")

    def test_a_version_that_is_broken_is_no_speed_up(self):
        for wait, fault in (("", "has 1 new error"), (".Lspin: s_branch .Lspin", "k does not end")):
            (self.folder / "other.s").write_text(FAR_LOAD.replace("s_waitcnt vmcnt(0)", wait))
            self.load(FAR_LOAD, "--compare", "other.s", "--max-instructions=5000")
            self.assertRegex(self.text("#verdict .error"), f"^other.s .*{fault}.*, so its time means nothing")
            self.assertEqual(self.texts(".faster"), [])

    def test_a_new_race_leads_the_page(self):
        (self.folder / "other.s").write_text(kernel(RACE, lds=1024))
        self.load(kernel(EXCHANGE, lds=1024), "--compare", "other.s")
        self.assertIn("other.s has 1 new error", self.text("#verdict .error"))
        self.assertRegex(self.text("#panels > :first-child"), r"other.s:\d+ lds-race")
        self.assertEqual(self.texts(".faster"), [])

    def test_a_version_with_other_loops_is_no_plain_speed_up(self):
        (self.folder / "other.s").write_text(FAR_LOAD.replace("s_cbranch_scc1 .Lloop", ""))
        self.load(FAR_LOAD, "--compare", "other.s")
        self.assertIn("less time in the simulator (with other loops)", self.text("#verdict .warning"))
        self.assertIn("the two run different loops", self.text("#comparison .warning"))
        self.assertEqual(self.texts(".faster"), [])

    def test_an_error_in_a_callee_is_named_in_the_header_and_the_selector(self):
        caller = ".type {0},@function\n{0}:\ns_cmp_eq_u32 0, 0\ns_cbranch_scc1 1\n{1}\ns_endpgm\n"
        callee = ".type helper,@function\nhelper:\ns_waitcnt 0\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_waitcnt 0\ns_setpc_b64 s[30:31]\n"
        source = TARGET + caller.format("clean", "s_nop 0") + caller.format("faulty", "s_call_b64 s[30:31], helper") + callee
        self.load(source.replace("s_cmp_eq_u32 0, 0", "s_cmp_eq_u32 s4, 0"), status=None)
        self.assertEqual([text.startswith("⚠") for text in self.texts("option")], [False, True])
        self.assertEqual(self.text("#alerts"), "")
        self.load_file("k.s", "--kernel=faulty", status=None)
        self.assertRegex(self.text("#alerts"), r"error.* at line 18")
        self.assertIn("missing-wait", self.text("#findings"))

    def test_the_address_keeps_the_place(self):
        self.load(FAR_LOAD + SECOND)
        Select(self.find("#kernels")).select_by_index(1)
        self.find(".chosen a").click()
        self.browser.refresh()
        self.assertEqual((self.browser.title, self.text(".chosen .number")), ("second – wavecnt", "211"))
        self.browser.back()
        self.assertEqual(self.text(".chosen .number"), "212")
        self.browser.back()
        self.assertEqual((self.browser.title, self.text(".chosen .number")), ("k – wavecnt", "205"))
        self.assertTrue(self.find(".chosen a").get_attribute("href").endswith("#kernel=0&row=3"))
        self.browser.get(self.page.as_uri() + "#kernel=7&row=-1")
        self.assertEqual(self.text(".chosen .number"), "205")

    def test_a_small_window_shows_whole_instructions_and_the_whole_chosen_line(self):
        self.addCleanup(self.browser.set_window_size, 1400, 900)
        self.load_file(SAMPLE)
        for width in (1024, 1280):
            self.browser.set_window_size(width, 650)
            self.find("#search").clear()
            self.find("#search").send_keys("v_mfma", Keys.ENTER)
            self.settle()
            cut = "return [...document.querySelectorAll(arguments[0])].filter(e => e.scrollWidth > e.clientWidth || " \
                  "e.scrollHeight > e.clientHeight).map(e => e.textContent)"
            self.assertEqual(self.browser.execute_script(cut, "html, .chosen .text, #selection"), [])
        widths = [self.find("#listing").size["width"]]
        for selector, key in (("#splitter", Keys.ARROW_RIGHT), ("#fold-aside", Keys.ENTER)):
            self.find(selector).send_keys(key)
            widths.append(self.find("#listing").size["width"])
        self.assertTrue(widths[0] < widths[1] < widths[2], widths)
        self.assertRegex(self.text("#sources"), r"rank_configs\.py:\d+")

    def test_the_keyboard_steps_through_lines_and_slices(self):
        self.load(FAR_LOAD)
        self.assertIn("names none", self.text("#sources"))
        for key, line in ((Keys.DOWN, "206"), (Keys.UP, "205"), (Keys.ENTER, "4"), (Keys.HOME, "1"), (Keys.END, "208")):
            self.find("#listing").send_keys(key)
            self.assertEqual(self.text(".chosen .number"), line)
        self.assertEqual(self.find("#scroller").value_of_css_property("outline-style"), "solid")
        seen = []
        for _ in range(6):
            self.find("#timeline").send_keys(Keys.RIGHT)
            seen.append(self.text(".chosen .number"))
            self.assertIn(f"line {seen[-1]}", self.find("#tip").text)
        self.assertEqual(list(dict.fromkeys(seen))[:3], ["4", "205", "206"])

    def test_words_are_shown_as_instructions_and_branches_by_their_targets(self):
        self.load(TARGET + "k:\n.long 0xbf800001\n.long 0xbf85fffe\n.long 0xbf810000\n")
        self.assertIn("  s_nop 1  ; .long 0xbf800001", self.texts("#rows .text"))
        self.assertIn("  s_cbranch_scc1 k → 3  ; .long 0xbf85fffe", self.texts("#rows .text"))

    def test_a_finding_in_a_macro_names_its_file_its_use_and_its_repair(self):
        (self.folder / "use.inc").write_text(".macro USE r\nv_mov_b32 v9, \\r\n.endm\n")
        self.load(TARGET + '.include "use.inc"\nk:\nds_read_b32 v1, v0\nUSE v1\ns_endpgm\n', status=1)
        self.assertIn("line 2 of use.inc", self.text("#selection h2"))
        self.assertIn("line 5: expanded from USE hereUSE v1", self.text("#selection"))
        self.assertRegex(self.text("#selection .repair"), r"^line .*: insert s_waitcnt lgkmcnt\(0\) before this line")

    def test_a_macros_lines_are_shown_with_their_arguments(self):
        macros = ".macro LOAD r\nds_read_b32 \\r, v0\n.endm\n.macro USE r\nv_mov_b32 v9, \\r\n.endm\n"
        self.load(TARGET + macros + "k:\nLOAD v3\nUSE v2\nLOAD v1\nUSE v1\ns_endpgm\n", status=1)
        self.assertEqual(self.texts("#selection .quoted"), ["v_mov_b32 v9, v1", "USE v1", "ds_read_b32 v1, v0"])
        self.assertIn("ds_read_b32 \\r, v0  ; first as ds_read_b32 v3, v0", self.text("#rows .text"))

    def test_a_race_is_shown_at_both_accesses(self):
        body = "k:\nv_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\nds_write_b32 v1, v0\nds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\n"
        self.load(TARGET + body + "global_store_dword v1, v3, s[0:1]\ns_endpgm\n", "--workgroup-size=128")
        self.assertRegex(self.text("#rows .text"), r"ds_write_b32 v1, v0\nlds-race  races with line 6: wave \d's write is here\n")
        self.assertEqual(self.texts("#selection .quoted"), ["ds_read_b32 v3, v2", "ds_write_b32 v1, v0"])
        self.assertEqual(self.text(".awaited .number"), "5")

    def test_the_search_counts_goes_both_ways_and_starts_in_the_chosen_kernel(self):
        self.load(FAR_LOAD + SECOND)
        Select(self.find("#kernels")).select_by_index(1)
        self.find("#search").send_keys("S_WAITCNT")
        self.assertEqual(self.text("#matches"), "2 found, 1 outside this kernel")
        for keys, line, count in (((Keys.ENTER,), "212", "1"), ((Keys.ENTER,), "205", "2"), ((Keys.SHIFT, Keys.ENTER), "212", "1")):
            self.find("#search").send_keys(*keys)
            self.assertEqual((self.text(".chosen .number"), self.text("#matches")[:6]), (line, f"{count} of 2"))

    def test_a_loop_zooms_to_one_iteration_and_the_tip_follows(self):
        self.load(FAR_LOAD.replace("s[0:1]", "s[0:1] ; wavecnt: latency=300"), "--waves=1")
        self.point_at_timeline(300).perform()
        tip = self.find("#tip").text
        self.browser.execute_script("document.querySelector('#loops a').click()")
        self.assertNotEqual(self.find("#tip").text, tip)
        first, last = self.range()
        self.assertAlmostEqual(last - first, float(re.search(r"([\d.]+) cycles", self.text("#loops .figure"))[1]), delta=20)

    def test_the_theme_switches(self):
        self.load(FAR_LOAD)
        before = self.find("body").value_of_css_property("background-color")
        self.find("#theme").click()
        self.assertNotEqual(self.find("body").value_of_css_property("background-color"), before)


if __name__ == "__main__":
    unittest.main()
