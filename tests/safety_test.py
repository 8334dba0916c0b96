"""Nothing of the user's is lost, and no gate passes on a run that went wrong."""
import os
import signal
import subprocess
import unittest

from black_box import WAVECNT, BlackBoxTest, target

START = target("gfx942") + "k:\n"
LOAD, USE, WAIT = "  ds_read_b32 v1, v0\n", "  v_mov_b32 v2, v1\n", "  s_waitcnt lgkmcnt(0)\n"
FAULTY = START + LOAD + USE + "  s_endpgm\n"
CLEAN = START + LOAD + WAIT + USE + "  s_endpgm\n"


class OutputTest(BlackBoxTest):
    def test_an_output_that_is_an_input_is_refused(self):
        files = {"k.s": FAULTY + '.include "part.s"\n', "part.s": "; Nothing.\n", "other.s": CLEAN, "lib/k.s": CLEAN,
                 "bad.s": '.include "part.s"\nbogus\n', "data.s": CLEAN + '.incbin "part.s"\n',
                 "model.json": '{"parameters": {}}', "base.json": '{"baseline_version": 1, "findings": []}'}
        for name, text in files.items():
            self.write(name, text)
        os.symlink("k.s", self.folder / "link.s")
        os.link(self.folder / "k.s", self.folder / "twin.s")
        for arguments in ("fix-waits --diff -o k.s k.s", "fix-waits -o ./link.s k.s", "fix-waits -o twin.s k.s", "fix-waits -o part.s k.s",
                          "verify-waits -o lib/k.s lib", "verify-waits -o part.s k.s", "verify-waits --baseline base.json -o base.json k.s",
                          "verify-waits --write-baseline new.json -o new.json k.s", "kernels -o k.s k.s", "simulate --issue-log k.s k.s",
                          "verify-waits --format json -o part.s bad.s", "kernels -o part.s k.s", "fix-waits -o part.s data.s",
                          "simulate --issue-log part.s k.s", "simulate --model model.json -o model.json k.s",
                          "simulate --compare other.s -o other.s k.s", "simulate -o log --issue-log log k.s"):
            with self.subTest(arguments):
                self.assertRegex(self.run_tool(2, *arguments.split()).stderr, "is an input|two outputs")
                self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)
        with open(self.folder / "k.s") as text:
            self.run_tool(2, "fix-waits", "-", "-o", "k.s", stdin=text)

    def test_a_signal_leaves_no_temporary_file(self):
        self.write("hook.c", "#include <signal.h>\n#include <stdlib.h>\n"
                             "int fsync(int d) { raise(atoi(getenv(\"SIGNAL\"))); return 0 * d; }\n")
        self.call("clang-22", "-shared", "-fPIC", "hook.c", "-o", "hook.so")
        for number in (signal.SIGINT, signal.SIGTERM):
            path = self.write("work/k.s", FAULTY)
            environment = {**os.environ, "LD_PRELOAD": str(self.folder / "hook.so"), "SIGNAL": str(int(number))}
            run = subprocess.run([WAVECNT, "fix-waits", "--in-place", path], env=environment, capture_output=True,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            if not os.environ.get("WAVECNT_SANITIZE"):
                self.assertEqual(run.returncode, -number)
            self.assertEqual(os.listdir(path.parent), ["k.s"])
            self.assertIn(path.read_text(), (FAULTY, CLEAN))

    def test_a_patch_applies_whatever_the_name(self):
        for name in ("a\tb.s", 'say "a".s', "a\\b.s", "a.s ", "two\nlines.s", "d\u00e9j\u00e0 vu.s"):
            for apply in (["git", "apply", "k.patch"], ["patch", "-p1", "-i", "k.patch"]):
                with self.subTest(name=name, apply=apply):
                    path = self.write(name, FAULTY)
                    self.run_tool(0, "fix-waits", "--diff", "-o", "k.patch", name)
                    self.call(*apply)
                    self.assertEqual(path.read_text(), CLEAN)

    def test_writing_a_baseline_prints_only_the_summary(self):
        self.write("k.s", FAULTY)
        self.assertRegex(self.run_tool(0, "verify-waits", "--write-baseline", "b.json", "k.s").stdout, r"\A1 error and .*\n\Z")

    def test_no_control_character_reaches_the_terminal(self):
        for control in (b"\xc2\x9b", b"\x9b"):
            commented = FAULTY.encode().replace(b"v2, v1", b"v2, v1 ; \xc4\x9b " + control + b"2J")
            self.write("k.s", commented.replace(b"k:", b'"k' + control + b'":'))
            for arguments in ("verify-waits", "verify-waits --format json", "verify-waits --format sarif",
                              "simulate", "simulate --format json", "kernels"):
                shown = subprocess.run([WAVECNT, *arguments.split(), "k.s"], cwd=self.folder, capture_output=True).stdout
                self.assertGreater(len(shown), 20)
                self.assertNotIn(b"\x9b", shown.replace(b"\xc4\x9b", b""), arguments)
            self.assertIn("\u011b", self.run_tool(1, "verify-waits", "k.s").stdout)


class GateTest(BlackBoxTest):
    def test_a_faulty_run_of_the_other_fails_the_slowdown_gate(self):
        self.write("k.s", CLEAN)
        for text in (FAULTY, START + "l: s_branch l\n", START + "s_setpc_b64 s[8:9]\n"):
            self.write("other.s", text)
            arguments = ("simulate", "k.s", "--compare", "other.s", "--max-instructions", "1000")
            self.assertIn("other.s: warning", self.run_tool(0, *arguments).stderr)
            self.assertIn("other.s: error", self.run_tool(1, *arguments, "--max-slowdown", "1000000").stderr)

    def test_a_narrow_argument_leaves_its_neighbour_alone(self):
        arguments = "".join(f"      - {{.name: {name}, .offset: {offset}, .size: 2}}\n" for name, offset in (("a", 0), ("b", 2)))
        metadata = f".amdgpu_metadata\namdhsa.kernels:\n  - .name: k\n    .args:\n{arguments}.end_amdgpu_metadata\n"
        loop = "s_wait_kmcnt 0\nl: s_sub_u32 s4, s4, 1\ns_cmp_gt_i32 s4, 0\ns_cbranch_scc1 l\ns_endpgm\n"
        for load in ("s_load_b32 s4, s[0:1], 0\ns_wait_kmcnt 0\ns_lshr_b32 s4, s4, 16\n", "s_load_u16 s4, s[0:1], 2\n"):
            self.write("k.s", target("gfx1200") + "k:\n" + load + loop + metadata)
            for order in (("a=-1", "b=5"), ("b=5", "a=-1"), ("2=5", "0=-1")):
                (kernel,) = self.json(0, "simulate", "k.s", *(f"--arg={setting}" for setting in order))["kernels"]
                self.assertEqual(kernel["loops"][0]["iterations"], 5)


if __name__ == "__main__":
    unittest.main()
