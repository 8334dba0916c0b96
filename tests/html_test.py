"""The page's listing, panels and layout, and the text that it must keep as text."""
import unittest

from selenium.webdriver import Keys

from black_box import ROOT
from launched_kernel import column_reads
from page_browser import FAR_LOAD, GUIDE, SECOND, TARGET, PageTest, in_firefox_too

SAMPLE = ROOT / "examples/triton/gemm.gfx942.s"


class ListingTest(PageTest):
    @in_firefox_too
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

    def test_a_binary_shows_disassembly_addresses_and_source_lines(self):
        self.assemble("k", "gfx942", FAR_LOAD + ".type k,@function\n", "-g")
        self.load_file("k.o")
        self.assertEqual(self.texts(".heading .text"), ["k:"])
        self.assertEqual(self.texts(".chosen > :not(.heat, .share)"), ["0x8", "8", "vmcnt ← 0x0", "  s_waitcnt vmcnt(0)", "k.s:205"])
        self.find(".chosen a").click()
        self.assertIn("global_load_dword v1, v0, s[0:1]from k.s:4", self.text("#selection"))

    def test_words_are_shown_as_instructions_and_branches_by_their_targets(self):
        self.load(TARGET + "k:\n.long 0xbf800001\n.long 0xbf85fffe\n.long 0xbf810000\n")
        self.assertIn("  s_nop 1  ; .long 0xbf800001", self.texts("#rows .text"))
        self.assertIn("  s_cbranch_scc1 k → 3  ; .long 0xbf85fffe", self.texts("#rows .text"))

    @in_firefox_too
    def test_few_of_40000_lines_are_in_the_document(self):
        body = "  global_load_dword v1, v0, s[0:1]\n  v_mov_b32 v3, 0\n  s_waitcnt vmcnt(0)\n  v_add_f32 v2, v1, v1\n"
        self.load(TARGET + "k:\n" + body * 10_000 + "  s_endpgm\n")
        for share, line in ((0.5, "20000"), (1, "40003"), (0, "1")):
            self.browser.execute_script("const box = arguments[0]; box.scrollTop = arguments[1] * (box.scrollHeight - box.clientHeight)",
                                        self.find("#listing"), share)
            self.assertIn(line, self.texts("#rows .number"))
            self.assertLess(len(self.texts("body *")), 1500)
        self.search("31234")
        self.assertEqual(self.chosen(), "31234")
        self.assertLess(self.page.stat().st_size, 5_000_000)

    def test_a_launch_shows_its_time_its_conflicts_and_what_took_no_effect(self):
        body = "k:\nv_lshlrev_b32 v1, 7, v0\nds_read_b32 v2, v1\ns_cbranch_execnz .Lend\nds_read_b32 v3, v1 ; wavecnt: latency=9\n"
        self.load(TARGET + body + ".Lend: s_endpgm\n", "--grid=1000")
        self.assertRegex(self.text("#totals"), r"^[\d.]+ µs")
        self.assertIn("1000 workgroups", self.text("#launch"))
        self.assertIn("ds_read_b32 v2, v1", self.text("#conflicts"))
        self.assertIn("lanes 0-31 share a bank, 128 bytes apart", self.text("#conflicts"))
        self.assertIn("latency= took no effect", self.text("#run"))
        self.assertFalse(self.find("#measured-title").is_displayed())

    def test_advice_has_its_gain_and_its_lines_and_stands_at_the_costliest(self):
        self.load(column_reads(20000), "--arg=n=8")
        [advice] = self.json(0, "simulate", "k.s", "--arg=n=8")["kernels"][0]["advice"]
        self.assertIn(f"bank-conflictsaves {advice['gain_percent']:.0f}%{advice['message']}", self.text("#advice"))
        self.assertEqual(self.texts("#advice a"), [f"line {line}" for line in advice["lines"]])
        self.find("#advice a").click()
        self.assertIn("ds_read_b32", self.text(".chosen .text"))
        self.assertIn(advice["message"], self.text(".chosen + .remark"))

    @in_firefox_too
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
        self.assertEqual(self.kernel(), "k")
        self.assertIn("Content Security Policy", self.complaints()[0]["message"])

    def test_a_small_window_shows_whole_instructions_and_the_whole_chosen_line(self):
        self.load_file(SAMPLE)
        for width in (1024, 1280):
            self.resize(width, 650)
            self.search("v_mfma")
            self.assertEqual(self.cut_off("html, .chosen .text, #selection"), [])
        widths = [self.find("#listing").size["width"]]
        for selector, key in (("#splitter", Keys.ARROW_RIGHT), ("#fold-aside", Keys.ENTER)):
            self.find(selector).send_keys(key)
            widths.append(self.find("#listing").size["width"])
        self.assertTrue(widths[0] < widths[1] < widths[2], widths)
        self.assertRegex(self.text("#sources"), r"rank_configs\.py:\d+")

    @in_firefox_too
    def test_the_header_is_whole_with_long_names_at_any_width(self):
        name = "generate_kernel_" + "of_a_long_template_" * 15
        for source in (FAR_LOAD + SECOND, TARGET + SECOND):
            self.load(source.replace("second", name), "--grid=1000", name="a_long_path_" * 15 + ".s")
            self.search("ds_read")
            for width in (600, 900, 1100):
                self.resize(width, 800)
                self.assertEqual(self.cut_off("header, header :not(option, select, .stack), footer .bar *"), [], width)
                self.assertEqual(self.each("html, select", "e.getBoundingClientRect().left + e.offsetWidth <= innerWidth"), [True, True])
                self.assertEqual(self.each("html", "e.scrollWidth - e.clientWidth"), [0])
                self.assertIn(name, self.find("#name" if self.find("#name").is_displayed() else "#full-name").text)

    @in_firefox_too
    def test_a_races_row_is_whole_with_its_repair_and_its_link(self):
        self.load_file(GUIDE, status=1)
        for width in (700, 1100):
            self.resize(width, 800)
            self.search("line 1")
            self.search("line 25")
            self.assertRegex(self.text(".chosen + .remark"), r"^error: lds-race .*line 25 · see line 28.*Repair: insert s_barrier before")
            self.assertEqual(self.cut_off(".remark, .remark *"), [])
            is_in_sight = "e.getBoundingClientRect().bottom <= document.getElementById('listing').getBoundingClientRect().bottom + 1"
            self.assertEqual(self.each(".chosen + .remark", is_in_sight), [True])
        self.find(".chosen + .remark a").click()
        self.assertEqual(self.chosen(), "28")

    @in_firefox_too
    def test_scrolling_among_tall_remarks_skips_no_line_and_reaches_the_end(self):
        self.load(TARGET + "k:\n" + "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n" * 60 + "s_endpgm\n", status=1)
        for start, step in ((Keys.END, -250), (Keys.HOME, 250)):
            self.open()
            self.find("#listing").send_keys(start)
            seen = set()
            while True:
                seen |= set(self.texts("#rows .number"))
                move = "(() => { const top = e.scrollTop; e.scrollTop += %d; return e.scrollTop !== top; })()" % step
                if self.each("#listing", move) == [False]:
                    break
            self.assertEqual(seen, {str(line) for line in range(1, 124)})


if __name__ == "__main__":
    unittest.main()
