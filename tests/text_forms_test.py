"""Metadata in each form that the assembler takes, instructions that it wrongly refuses, and texts with several errors."""
import re
import unittest

from black_box import ROOT, BlackBoxTest, target

PROOFS = ROOT / "tests/proofs"


class MetadataTest(BlackBoxTest):
    def test_a_text_and_its_object_get_the_same_findings(self):
        in_macro = (PROOFS / "metadata-in-macro.s").read_text()
        plain = in_macro.replace(".macro META wg\n", "").split(".endm")[0].replace("\\wg", "128")
        block = plain[plain.index(".amdgpu_metadata"):]
        other = block.replace(".name: k", ".name: other").replace("128", "64")
        forms = {
            "macro": in_macro,
            "bare parameter": in_macro.replace("\\wg", "wg"),
            "irp": plain.replace(block, ".irp wg, 128\n" + block.replace("128", "\\wg") + ".endr\n"),
            "nested": in_macro.replace(".macro META", ".macro OUTER\n.macro META").replace(".endm", ".endm\n.endm\nOUTER"),
            "comments": plain.replace("1, 1 ]", "1, 1 ] ; threads").replace("size: 128", "size: 128 // all"),
            "octal": plain.replace("128", "0200"),
            "first of two": plain + other,
            "second of two": plain.replace(block, other + block),
        }
        for name, text in forms.items():
            with self.subTest(name):
                self.assemble("k", "gfx942", text, "-mattr=-xnack")
                for path in ("k.s", "k.co"):
                    self.assertEqual([(one["rule"], one["severity"]) for one in self.findings(1, path)], [("lds-race", "error")])


class DualTest(BlackBoxTest):
    def test_from_gfx12_both_halves_may_read_one_vgpr(self):
        text = (PROOFS / "safe-same-vgpr-in-pair.s").read_text()
        self.run_tool(0, "verify-waits", self.write("k.s", text))
        loaded = text.replace("k:", "k:\nglobal_load_b32 v0, v9, s[0:1]")
        self.assertEqual([finding["rule"] for finding in self.findings(1, self.write("k.s", loaded))], ["missing-wait"])
        for wrong in (text.replace("gfx1201", "gfx1100"), text.replace("v3, v0", "v3, v8")):
            self.assertIn("different VGPR banks", self.run_tool(2, "verify-waits", self.write("k.s", wrong)).stderr)


class SyntaxErrorTest(BlackBoxTest):
    def lines(self, gpu, body, command="verify-waits"):
        stderr = self.run_tool(2, command, self.write("k.s", target(gpu) + body).name).stderr
        return [int(line) for line in re.findall(r"^k\.s:(\d+): error: ", stderr, re.M)]

    def test_all_are_reported(self):
        body = "k:\nv_frob v0\ns_nop 0\n.frob\nk:\ns_mov_b32 s0, (1\ns_nop 0\n.fill later, 4, 0\n" \
               "v_mov_b32 v0, 1\nv_mov_b32 v999, 0\ns_endpgm\n"
        for command in ("verify-waits", "fix-waits", "simulate"):
            self.assertEqual(self.lines("gfx942", body, command), [3, 5, 6, 7, 9, 11], command)
        self.assertEqual(len(self.json(2, "verify-waits", "k.s")["errors"]), 6)

    def test_a_wrong_guess_at_the_wave_size_adds_none(self):
        self.assertEqual(self.lines("gfx1100", "v_frob v0\nv_cmp_eq_u32 s[0:1], v0, v1\nv_frob v1\ns_endpgm\n"), [2, 4])

    def test_one_that_ends_the_reading_is_the_last(self):
        self.assertEqual(self.lines("gfx942", 'v_frob v0\n.include "absent.s"\nv_frob v1\n'), [2, 3])

    def test_their_number_is_limited(self):
        self.assertEqual(self.lines("gfx942", "v_frob v0\n" * 80), list(range(2, 53)))
        self.assertEqual(self.lines("gfx942", ".rept 100\nv_frob v0\n.endr\nv_frob v1\n"), [3, 5])

    def test_a_line_end_in_a_path_starts_no_line(self):
        stderr = self.run_tool(2, "simulate", self.write("a\nb.s", target("gfx942") + "v_frob v0\n").name).stderr
        self.assertRegex(stderr, r"\Aa\?b\.s:2: error: [^\n]*\n\Z")


if __name__ == "__main__":
    unittest.main()
