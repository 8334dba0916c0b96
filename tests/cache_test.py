"""--cache never changes a result, whatever has happened to its folder."""
import json
import os
import random
import subprocess
import unittest

from black_box import ROOT, WAVECNT, BlackBoxTest, target

FAULTY = target("gfx942") + "k:\n  global_load_dword v1, v0, s[0:1]\n  v_mov_b32 v2, v1\n  s_endpgm\n"
MENDED = FAULTY.replace("  v_mov", "  s_waitcnt vmcnt(0)\n  v_mov")
EXITS = (0, 1, 2, 3)


class CacheTest(BlackBoxTest):
    def outcome(self, *arguments):
        run = self.run_tool(EXITS, "verify-waits", *arguments)
        return run.returncode, run.stdout, run.stderr

    def assert_same_with_cache(self, *arguments):
        plain = self.outcome(*arguments)
        for _ in range(2):
            self.assertEqual(self.outcome("--cache", "cache", *arguments), plain)
        return plain

    def entries(self):
        return sorted((self.folder / "cache").iterdir())

    def test_every_kind_of_finding_comes_back_whole(self):
        files = sorted((ROOT / "tests/cases").glob("*.s")) + sorted((ROOT / "tests/triton").glob("*.s"))[:2]
        for form in ("json", "sarif", "text"):
            self.assert_same_with_cache("--perf", "--all", "--format", form, *files)
        self.assertEqual(len(self.entries()), len(files))

    def test_unchanged_code_is_not_checked_again(self):
        self.assemble("k", "gfx942", FAULTY, "-g")
        for name in ("k.s", "k.co"):
            self.assert_same_with_cache(name)
        # An entry that is made anew is another file, which the link does not follow.
        for entry in self.entries():
            os.link(entry, self.folder / entry.name)
        self.outcome("--cache", "cache", "-j1", "--format", "json", "k.s", "k.co")
        self.assertEqual([entry.stat().st_nlink for entry in self.entries()], [2, 2])

    def test_other_code_or_options_are_checked(self):
        self.write("k.s", FAULTY)
        self.assertEqual(self.assert_same_with_cache("k.s")[0], 1)
        self.assertEqual(self.assert_same_with_cache("--disable", "missing-wait", "k.s")[0], 0)
        self.write("k.s", MENDED.replace("s_endpgm", "s_waitcnt vmcnt(0)\n  s_endpgm"))
        self.assertEqual(self.assert_same_with_cache("k.s")[0], 0)
        self.assertEqual(self.assert_same_with_cache("--fail-on", "perf", "k.s")[0], 1)
        self.write("other.s", (self.folder / "k.s").read_text())
        self.assertIn("other.s", self.assert_same_with_cache("--fail-on", "perf", "other.s")[1])

    def test_a_change_in_an_included_file_is_seen(self):
        ways = {"a.s": '.include "body.inc"\n', "b.S": '#include "body.inc"\n',
                "c.s": '.macro take what\n.inc\\what "body.inc"\n.endm\ntake lude\n'}
        for name, text in ways.items():
            self.write(name, text)
            for body, status in ((MENDED, 0), (FAULTY, 1)):
                self.write("body.inc", body)
                self.assertEqual(self.assert_same_with_cache(name)[0], status, name)

    def test_a_change_beside_the_code_is_seen(self):
        text = (ROOT / "tests/cases/lds-no-barrier.bad.s").read_text()
        self.write("k.amdgcn", text.replace(".reqd_workgroup_size", ".unused"))
        reports = set()
        for waves in (1, 4):
            self.write("k.json", json.dumps({"name": "k", "num_warps": waves, "warp_size": 64, "shared": 0}))
            reports.add(self.assert_same_with_cache("k.amdgcn"))
        self.assertEqual(len(reports), 2)
        os.remove(self.folder / "k.json")
        reports.clear()
        for size in (64, 256):
            self.write("launches.json", json.dumps({"version": 1, "launches": [{"kernel": "k", "workgroup_size": size}]}))
            reports.add(self.assert_same_with_cache("--launches", "launches.json", "k.amdgcn"))
        self.assertEqual(len(reports), 2)

    def test_an_argument_that_fits_no_kernel_is_still_refused(self):
        self.assertEqual(self.assert_same_with_cache("--arg", "4000=1", ROOT / "tests/triton/gemm.gfx942.s")[0], 2)

    def test_baselines(self):
        self.write("k.s", FAULTY.replace("s_endpgm", "v_mov_b32 v3, v1\n  s_endpgm"))
        self.assert_same_with_cache("k.s")
        self.assert_same_with_cache("--write-baseline", "cached.json", "k.s")
        self.outcome("--write-baseline", "plain.json", "k.s")
        self.assertEqual((self.folder / "cached.json").read_text(), (self.folder / "plain.json").read_text())
        self.assertEqual(self.assert_same_with_cache("--baseline", "plain.json", "k.s")[0], 0)

    def test_damage(self):
        self.write("faulty.s", FAULTY)
        self.write("mended.s", MENDED)
        kept = self.write("kept.txt", "the user's")
        plain = self.assert_same_with_cache("faulty.s", "mended.s")
        first, second = self.entries()
        whole = first.read_bytes()
        chance = random.Random(1)
        flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:] for at in chance.sample(range(len(whole)), 20)]
        for content in [b"", whole[:-1], whole[:64], whole + b"\0", second.read_bytes(), *flips]:
            first.write_bytes(content)
            self.assertEqual(self.outcome("--cache", "cache", "faulty.s", "mended.s"), plain)
            self.assertEqual(first.read_bytes(), whole)
        for replace in (os.mkfifo, os.mkdir, lambda path: os.symlink(kept, path)):
            first.unlink()
            replace(first)
            self.assertEqual(self.outcome("--cache", "cache", "faulty.s", "mended.s"), plain)
        self.assertEqual(kept.read_text(), "the user's")

    def test_a_folder_that_cannot_be_written_costs_only_time(self):
        self.write("k.s", FAULTY)
        self.write("cache", "a file")
        status, report, notes = self.outcome("--cache", "cache", "k.s")
        self.assertEqual((status, report), self.outcome("k.s")[:2])
        self.assertIn("cache: note: the cache cannot be written", notes)
        self.assertEqual((self.folder / "cache").read_text(), "a file")

    def test_runs_share_a_folder_at_once(self):
        files = sorted((ROOT / "tests/cases").glob("*.bad.s"))
        plain = self.outcome(*files)[1]
        command = [WAVECNT, "verify-waits", "--cache", self.folder / "cache", *files]
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(4)]
        self.assertEqual([run.communicate()[0] for run in runs], [plain] * 4)


if __name__ == "__main__":
    unittest.main()
