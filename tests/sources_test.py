"""Source as people write it: nothing is passed that was misread, and no repair does damage."""
import os
import shutil
import unittest

from black_box import ROOT, BlackBoxTest, target

LOAD = "  global_load_dword v1, v0, s[0:1]\n"
OTHER_LOAD = "  global_load_dword v3, v0, s[0:1]\n"
USE = "  v_add_f32 v2, v1, v1\n"
WAIT = "  s_waitcnt vmcnt(0)\n"
END = "  s_endpgm\n"
START = target("gfx90a") + "k:\n"
DECLARED = target("gfx90a") + ".type k,@function\nk:\n"


class SourceTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/sources", self.folder, dirs_exist_ok=True)

    def flags(self, name):
        return [name] if "amdgcn_target" in (self.folder / name).read_text() else ["--mcpu=gfx90a", name]

    def places(self, status, name, *options):
        return [(f["line"], f["rule"]) for f in self.findings(status, *options, *self.flags(name))]

    def fixed(self, name, *options):
        return self.run_tool(0, "fix-waits", *options, *self.flags(name)).stdout

    def assert_kept(self, name, *options):
        self.assertEqual(self.fixed(name, "--optimize", *options), (self.folder / name).read_text())
        self.assertEqual(self.places(0, name, "--perf", *options), [])

    def assert_refused(self, name, line):
        run = self.run_tool(1, "fix-waits", *self.flags(name))
        self.assertEqual(run.stdout, (self.folder / name).read_text())
        self.assertEqual([said.split(": ")[0] for said in run.stderr.splitlines() if "by hand" in said], [f"{name}:{line}"])


class PreprocessorTest(SourceTest):
    def test_a_wait_under_ifdef_counts_only_if_it_is_defined(self):
        self.assertEqual(self.places(1, "cpp-ifdef.S"), [(7, "missing-wait")])
        self.assertEqual(self.places(0, "cpp-ifdef.S", "-DDEBUG"), [])
        self.assertEqual(self.places(0, "cpp-ifdef.S", "-D", "DEBUG=0"), [])

    def test_a_repair_suits_every_setting(self):
        for options in ([], ["-DPREFETCH"]):
            self.assertIn("#endif\n" + WAIT + USE, self.fixed("cpp-fix.S", *options))

    def test_nothing_is_loosened_on_the_strength_of_conditional_text(self):
        self.assert_kept("cpp-opt.S")
        self.assert_kept("cpp-opt.S", "-DSQUARE")
        self.assert_kept("if-opt.s", "--defsym", "DEBUG=1")
        shapes = [f".if 0\n{LOAD}.endif\n{WAIT}",
                  f"{LOAD}{WAIT}.if 0\n{USE}.endif\n  v_mov_b32 v5, 0\n{USE}",
                  "  v_mov_b32 v5, 0\n.if 0\n  v_cmp_eq_u32 s[4:5], v0, v0\n.endif\n  s_nop 4\n  global_load_dword v1, v0, s[4:5]\n",
                  f".if 0\n{LOAD}  s_cbranch_scc1 late\n.endif\n{WAIT}  s_mov_b32 s4, 0\nlate:\n{WAIT}{USE}",
                  f".if 1\n.macro fetch\n.endm\n.endif\n  s_mov_b32 s4, 0\n{WAIT}  s_mov_b32 s4, 0\n  fetch\n{WAIT}{USE}",
                  f".rept N\n{LOAD}.endr\n{WAIT}{USE}"]
        for shape in shapes:
            with self.subTest(shape):
                self.write("k.s", START + "  s_mov_b32 s5, 0\n" + shape.replace(f"\n{WAIT}  s_mov_b32 s4, 0\n  fetch", "\n  fetch") + END)
                self.assert_kept("k.s", "--defsym", "N=0")

    def test_a_symbol_varies_however_conditional_text_defines_it(self):
        self.write("alt.inc", ".set R, 1\n")
        for definition in (".set R, 3\n#ifdef ALT\n.set R, 1\n#endif\n", "#ifdef ALT\n#define X 1\n#else\n#define X 3\n#endif\n.set R, X\n",
                           ".set R, 3\n.macro alt\n.set R, 1\n.endm\n.ifdef ALT\nalt\n.endif\n",
                           ".set R, 3\n.macro one name\n.set \\name, 1\n.endm\n.ifdef ALT\none R\n.endif\n",
                           '.set R, 3\n.ifdef ALT\n.include "alt.inc"\n.endif\n', '.set R, 3\n#ifdef ALT\n#include "alt.inc"\n#endif\n'):
            with self.subTest(definition):
                self.write("k.s", definition + DECLARED + LOAD + WAIT + "  v_add_f32 v2, v[R], v[R]\n" + END)
                self.assert_kept("k.s")

    def test_conditional_text_is_felt_where_it_would_be(self):
        for text in (f"#ifdef ALT\n#define EARLY {LOAD}#else\n#define EARLY\n#endif\n{DECLARED}  v_mov_b32 v5, 0\n  EARLY /* a load */\n",
                     f"{DECLARED}  v_mov_b32 v5, 0\n.ifdef ALT\n{LOAD}.endif\n.subsection 1\n.type g,@function\ng: {END}.subsection 0\n"):
            self.write("k.s", text + WAIT + USE + END)
            self.assert_kept("k.s")

    def test_a_distance_in_the_other_arm_is_not_broken(self):
        address = "  s_add_u32 s8, s8, {0}@rel32@lo+8\n  s_addc_u32 s9, s9, {0}@rel32@hi+16\n".format
        for mark, name in ((".", "k.s"), ("#", "k.S")):
            self.write(name, f"{START}{LOAD}  s_getpc_b64 s[8:9]\n{USE}"
                             f"{mark}ifdef ALT\n{address('a')}{mark}else\n{address('b')}{mark}endif\n{END}")
            self.assert_refused(name, 7)
            self.write(name, f"{START}{LOAD}{mark}ifdef ALT\n  s_cbranch_scc0 2\n{mark}endif\n{USE}{USE}{END}")
            self.assert_refused(name, 5)

    def test_comments_are_dropped_as_clang_drops_them_but_annotations_stay(self):
        self.write("k.S", START + LOAD + "; see kernels/*.s\n" + WAIT + "/* use it */\n" + USE + END)
        self.assertEqual(self.places(1, "k.S"), [(7, "missing-wait")])
        for use in ("// wavecnt: ignore=missing-wait\n\n" + USE, USE.replace("\n", " /* wavecnt: ignore=missing-wait */\n"),
                    "#define V(n) v##n\n  v_mov_b32 v2, V(/* it */1) ; wavecnt: ignore=missing-wait\n"):
            self.write("k.S", START + LOAD + use + END)
            self.assertEqual(self.places(0, "k.S"), [])

    def test_a_conditional_outside_a_function_does_not_stop_tuning(self):
        self.write("k.S", "#ifndef GUARD\n" + DECLARED + LOAD + WAIT + WAIT + USE + END + "#endif\n")
        self.assertEqual(self.fixed("k.S", "--optimize").count("s_waitcnt"), 1)

    def test_findings_name_the_lines_that_were_written(self):
        self.write("inc/parts.h", "// A header.\n#define FETCH(r) global_load_dword r, \\\n v0, s[0:1]\n\n  v_mov_b32 v9, v8\n")
        text = START + "  global_load_dword v8, v0, s[0:1]\n#include <parts.h>\n" + "\n" * 20
        text += "/* two\nlines */ FETCH(v1)\n#line 900\n" + USE + END
        self.write("k.S", text)
        first, second = self.findings(1, "-I", "inc", "k.S")
        self.assertEqual((first["path"], first["line"]), ("inc/parts.h", 5))
        self.assertEqual((second["path"], second["line"], second["producer"]["line"]), ("k.S", 28, 26))
        self.assertEqual(self.run_tool(1, "fix-waits", "-Iinc", "k.S").stdout, text.replace(USE, WAIT + USE))

    def test_a_line_that_a_macro_changes_is_not_spelt_anew(self):
        text = "#define N 3\n" + START + LOAD + "  s_waitcnt vmcnt(N)\n" + USE + END
        self.write("k.S", text)
        self.assertEqual(self.fixed("k.S"), text.replace(USE, WAIT + USE))

    def test_the_target_is_defined_as_clang_defines_it(self):
        condition = "#if defined(__gfx90a__) && __GFX9__ && __AMDGCN__ && !defined(__x86_64__)\n"
        self.write("k.S", START + LOAD + condition + WAIT + "#endif\n" + USE)
        self.assertEqual(self.places(0, "k.S"), [])

    def test_directives_are_told_from_comments_in_any_file(self):
        self.write("k.s", START + LOAD + "#if 0\n" + WAIT + "#endif\n" + USE)
        self.assertEqual(self.places(1, "k.s"), [(7, "missing-wait")])
        self.write("k.s", START + "# if the load is late\n# include the offset\n# define nothing\n" + LOAD + WAIT + USE)
        self.run_tool(0, "verify-waits", "k.s", env={"PATH": ""})

    def test_a_file_as_windows_saves_it(self):
        text = (self.folder / "cpp-ifdef.S").read_text()
        for encoding in ("utf-8-sig", "utf-16"):
            self.write("k.S", text.replace("\n", "\r\n"), encoding)
            self.run_tool(0, "fix-waits", "--mcpu=gfx90a", "--in-place", "k.S")
            self.assertEqual((self.folder / "k.S").read_bytes(), text.replace(USE, WAIT + USE).replace("\n", "\r\n").encode(encoding))

    def test_what_cannot_be_preprocessed_is_refused(self):
        run = self.run_tool(2, "verify-waits", *self.flags("cpp-ifdef.S"), env={"PATH": str(self.folder)})
        self.assertIn("cpp-ifdef.S: error: needs the C preprocessor", run.stderr)
        for text, message in (('#include "absent.h"\n', "k.S:3: error: .*absent.h"), ("#error no\n", "k.S:3: error: .*no"),
                              ("#if 1\n", "k.S:3: error: .*unterminated")):
            self.write("k.S", START + text + END)
            self.assertRegex(self.run_tool(2, "verify-waits", "k.S").stderr, message)

    def test_another_preprocessor_can_be_named(self):
        findings = self.run_tool(1, "verify-waits", *self.flags("cpp-ifdef.S"), env={**os.environ, "CPP": "clang-22 -E"}).stdout
        self.assertIn("cpp-ifdef.S:7:3: error", findings)


class RepairTest(SourceTest):
    def test_what_would_move_an_address_is_refused_with_its_place(self):
        for name, line in (("getpc-load.s", 5), ("getpc-dot.s", 7), ("alias-offset.s", 11), ("org.s", 8),
                           ("macro-named-waitcnt.s", 9), ("p2alignl-fill.s", 6)):
            with self.subTest(name):
                self.assert_refused(name, line)

    def test_a_label_with_an_offset_is_kept_in_any_data(self):
        for data in (".int .Luse + 4", ".8byte k + 12", ".4byte k + 12 - .", "second = k + 12\n.quad second", "N = 4\n.quad .Lend - N * 3"):
            text = f"{START}{LOAD}.Luse:{USE}{USE}.Lend:{END}.rodata\n{data}\n"
            self.write("k.s", text)
            self.assert_refused("k.s", text.count("\n"))

    def test_code_may_grow_only_as_far_as_the_text_lets_it(self):
        for limit in (".space {}-(.-k)", ".fill ({}-(.-k))/4, 4, 0xbf800000", ".if .-k > {}\n.error\n.endif"):
            self.write("k.s", START + LOAD + USE + END + limit.format(64) + "\n.globl b\nb:" + END)
            self.assertIn(WAIT, self.fixed("k.s"))
            if ".fill" not in limit:
                self.write("k.s", START + LOAD + USE + END + limit.format(16) + "\n.globl b\nb:" + END)
                self.assert_refused("k.s", 6)
                self.assertNotIn('"fixes"', self.run_tool(1, "verify-waits", "--format", "sarif", "k.s").stdout)

    def test_a_refusal_names_the_input_after_other_repairs(self):
        spanned = "  v_cmp_eq_u32 s[4:5], v0, v0\n.long 0xbf850002\n  global_load_dword v1, v0, s[4:5]\n"
        self.write("k.s", START + (LOAD + USE) * 5 + spanned + END)
        run = self.run_tool(1, "fix-waits", "k.s")
        self.assertEqual(run.stdout.count(WAIT), 5)
        self.assertRegex(run.stderr, "(?s)^k.s:14: .* by hand\nk.s:15:3: error")

    def test_a_wait_in_a_conditional_arm_is_not_the_one_to_tighten(self):
        text = (self.folder / "macro-if-stuck.s").read_text()
        self.assertEqual(self.fixed("macro-if-stuck.s"), text.replace(USE, WAIT + USE))

    def test_a_repair_that_a_hidden_label_would_skip_is_refused(self):
        self.write("k.S", "#define AGAIN again: v_add_f32 v2, v1, v1\n" + START + "  AGAIN\n" + LOAD + "  s_cbranch_scc1 again\n")
        self.assert_refused("k.S", 4)

    def test_a_wait_with_a_comment_inside_is_optimised(self):
        text = self.fixed("blockcomment-opt.s", "--optimize")
        self.assertEqual((text.count("s_waitcnt"), text.count("/* a")), (1, 2))
        self.assemble("fixed", "gfx90a", text)
        self.run_tool(0, "verify-waits", "fixed.o")

    def test_no_wait_is_sunk_that_a_hazard_needs(self):
        self.assert_kept("sink-opens-hazard.s")
        self.write("k.s", (self.folder / "sink-opens-hazard.s").read_text().replace("v_rcp", "v_floor"))
        self.assertEqual(self.places(0, "k.s", "--perf"), [(5, "excessive-wait")])


class LayoutTest(SourceTest):
    def test_code_is_where_the_assembler_puts_it(self):
        for name, line in (("fallthrough.s", 9), ("subsection.s", 6), ("p2alignl-fill.s", 6), ("after-size.s", 9), ("char-literal.s", 7)):
            with self.subTest(name):
                self.assertEqual(self.places(1, name), [(line, "missing-wait")])

    def test_sections_of_one_name_are_apart(self):
        section = '.section .text.k,"ax",@progbits,unique,{}\n'.format
        self.write("k.s", START + section(1) + LOAD + section(2) + WAIT + END + section(1) + USE + END)
        self.assertEqual(self.places(1, "k.s"), [(9, "missing-wait")])

    def test_a_function_that_set_defines_is_checked(self):
        self.write("k.s", DECLARED + END + LOAD + USE + END + ".type j,@function\n.set j, k + 4\n")
        self.assertEqual([(f["function"], f["line"]) for f in self.findings(1, "k.s")], [("j", 6)])

    def test_a_long_chain_of_functions_is_followed_to_its_end(self):
        self.write("k.s", DECLARED + LOAD + "".join(f".type f{n},@function\nf{n}: s_nop 0\n" for n in range(30)) + USE + END)
        self.assertEqual(self.places(1, "k.s", "--perf"), [(65, "missing-wait")])

    def test_a_call_that_never_returns_does_not_run_on(self):
        self.write("k.s", DECLARED + LOAD + "  s_trap 2\n.p2align 6\n.type j,@function\nj: ; wavecnt: kernel\n" + USE + END)
        self.assertEqual(self.places(0, "k.s"), [])

    def test_the_nops_of_an_alignment_are_wait_states(self):
        text = START + "  v_cmp_eq_u32 s[4:5], v0, v0\n.p2align 5{}\n  global_load_dword v1, v0, s[4:5]\n"
        self.write("k.s", text.format(""))
        self.assertEqual(self.places(0, "k.s"), [])
        self.write("k.s", text.format(",,8"))
        self.assertEqual(self.places(1, "k.s"), [(5, "missing-nop")])

    def test_a_label_with_too_large_a_number_is_refused(self):
        self.assertIn("segv-label.s:2: error", self.run_tool(2, "verify-waits", *self.flags("segv-label.s")).stderr)
        for use in ("s_branch 4294967294f", "0xffffffff:", "s_branch 8589934591b"):
            self.write("k.s", START + "7: s_nop 0\n" + use + "\n")
            self.assertIn("k.s:4: error", self.run_tool(2, "verify-waits", "k.s").stderr)


class UncheckedTest(SourceTest):
    def test_code_that_nothing_reaches_is_counted_and_is_unchecked_if_labelled(self):
        self.write("k.s", DECLARED + END + LOAD + USE + END)
        self.assertIn("3 instructions not checked", self.run_tool(0, "verify-waits", "k.s").stdout)
        self.assemble("k", "gfx90a", DECLARED + END + "spare:\n" + LOAD + USE + END)
        self.assertEqual(self.places(3, "k.s"), [(6, "unchecked")])
        self.assertEqual(self.json(3, "verify-waits", "k.o")["files"][0]["unreached"], 3)
        self.write("k.s", DECLARED + END + "1:\n" + LOAD + USE + END)
        self.assertEqual(self.places(3, "k.s"), [(6, "unchecked")])

    def test_a_table_after_the_code_is_not(self):
        self.assemble("k", "gfx90a", DECLARED + END + "table: .long 0x3f800000, 1, 2\n")
        self.assertNotIn("not checked", self.run_tool(0, "verify-waits", "k.s", "k.o").stdout)

    def test_an_input_with_no_instruction(self):
        self.assemble("k", "gfx90a", START + ".if 0\n" + END + ".endif\n")
        for name in ("k.s", "k.o"):
            self.assertEqual([f["rule"] for f in self.findings(3, name)], ["unchecked"])
            self.assertEqual(len(self.json(3, "verify-waits", name)["errors"]), 0)

    def test_a_gpu_file_that_a_scan_cannot_read(self):
        self.write("lib/k.s", START + END)
        self.assemble("k", "gfx90a", START + END)
        self.call("llvm-ar-22", "rcT", "lib/thin.a", "k.o")
        self.assertEqual([(f["path"], f["rule"]) for f in self.findings(3, "lib")], [("lib/thin.a", "unchecked")])
        self.write("lib/empty.hsaco", "")
        self.write("lib/pointer.co", "version https://git-lfs.github.com/spec/v1\n")
        for name in ("broken.s", ".#k.s"):
            os.symlink("absent", self.folder / "lib" / name)
        self.assertEqual([f["path"] for f in self.findings(3, "lib")], ["lib/broken.s", "lib/empty.hsaco", "lib/pointer.co", "lib/thin.a"])
        for command in ("verify-waits", "simulate"):
            self.assertIn("pointer.co: error: is a Git LFS pointer", self.run_tool(2, command, "lib/pointer.co").stderr)
            self.assertIn("is named as a code object, and is none", self.run_tool(2, command, "lib/empty.hsaco").stderr)

    def test_a_target_that_is_absent(self):
        for gpu in ("gfx90a", "gfx942"):
            self.assemble(gpu, gpu, target(gpu) + "k:\n" + END)
            self.write(f"lib/{gpu}.co", (self.folder / f"{gpu}.co").read_bytes())
        self.call("llvm-ar-22", "rc", "both.a", "gfx90a.o", "gfx942.o")
        for name in ("lib", "both.a"):
            self.run_tool(0, "verify-waits", "--mcpu=gfx90a,gfx942", name)
            (finding,) = self.findings(3, "--mcpu=gfx90a,gfx1100", name)
            self.assertIn("gfx1100", finding["message"])


class ExcusedTest(SourceTest):
    def against_baseline(self, status, old, new):
        self.write("k.s", old)
        self.run_tool(0, "verify-waits", "--write-baseline", "b.json", "k.s")
        self.assertEqual(self.places(0, "k.s", "--baseline", "b.json"), [])
        self.write("k.s", new)
        return self.places(status, "k.s", "--baseline", "b.json")

    def test_what_a_baseline_excuses_is_not_taken_as_cured(self):
        for kind, found in (("wait", (6, "missing-wait")), ("nop", (7, "missing-nop"))):
            old, new = ((self.folder / f"baseline-{kind}.{age}.s").read_text() for age in ("old", "new"))
            self.assertEqual(self.against_baseline(1, old, new), [found])

    def test_a_new_producer_at_an_excused_instruction_is_reported(self):
        text = START + OTHER_LOAD + "{}" + LOAD + "  v_add_f32 v2, v1, v3\n  v_add_f32 v4, v3, v3\n"
        self.assertEqual(self.against_baseline(1, text.format(WAIT), text.format("")), [(5, "missing-wait")])

    def test_later_uses_of_one_producer_stay_one_fault(self):
        self.assertEqual(self.against_baseline(0, START + LOAD + USE, START + LOAD + USE + "  v_mov_b32 v7, v1\n"), [])

    def test_what_was_masked_when_it_was_written_is_excused_too(self):
        old = START + OTHER_LOAD + LOAD + USE + "  v_mov_b32 v7, v3\n"
        self.assertEqual(self.against_baseline(0, old, "\n" + old), [])

    def test_a_new_fault_is_reported_once(self):
        new = "  ds_read_b32 v10, v0\n  ds_read_b32 v11, v0\n  v_mov_b32 v12, v11\n  v_mov_b32 v12, v10\n"
        self.assertEqual(self.against_baseline(1, START + LOAD + USE, START + LOAD + USE + new), [(7, "missing-wait")])

    def test_what_is_ignored_or_disabled_is_not_taken_as_cured(self):
        self.write("k.s", START + OTHER_LOAD + LOAD + USE.replace("\n", " ; wavecnt: ignore=missing-wait\n") + "  v_mov_b32 v7, v3\n")
        self.assertEqual(self.places(1, "k.s"), [(6, "missing-wait")])
        self.write("k.s", START + "  ds_read_b32 v1, v0\n  s_barrier\n" + USE)
        self.assertEqual(self.places(1, "k.s", "--disable", "barrier-wait"), [(5, "missing-wait")])


if __name__ == "__main__":
    unittest.main()
