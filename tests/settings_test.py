"""A launch, an argument or a model that does not fit the kernel gives the right result or an error."""
import json
import unittest

from black_box import ROOT, BlackBoxTest
from launched_kernel import ARGUMENTS, kernel, repeated

LOOP = kernel(ARGUMENTS + repeated("s_nop 0"))
REQUIRED = "    .reqd_workgroup_size: [256, 1, 1]\n"
N = "      - {.name: n, .offset: 16, .size: 4, .value_kind: by_value}\n"
# The lanes of a row of the workgroup all read one bank.
ROWS = kernel("v_and_b32 v1, 1023, v0\nv_lshlrev_b32 v1, 7, v1\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)",
              lds=32768, fields=".amdhsa_system_vgpr_workitem_id 1").replace(REQUIRED, "")
COMMANDS = (["verify-waits", "k.s"], ["fix-waits", "k.s"], ["simulate", "k.s"], ["diff", "k.s", "k.s"])


def with_arguments(*arguments, size=64):
    listed = "".join(f"      - {{.name: {name}, .offset: {offset}, .size: {size}, .value_kind: by_value}}\n"
                     for name, offset, size in arguments)
    return LOOP.replace(N, listed).replace("kernarg_segment_size: 24", f"kernarg_segment_size: {size}")


def with_second_kernel(text):
    """The kernel `small` has one pointer for its arguments."""
    entry = "  - {.name: small, .kernarg_segment_size: 8, .args: [{.name: p, .offset: 0, .size: 8}]}\n"
    return text.replace("amdhsa.kernels:\n", "amdhsa.kernels:\n" + entry) + ".text\n.type small,@function\nsmall:\ns_endpgm\n"


class SettingTest(BlackBoxTest):
    def simulate(self, text, *options):
        return self.json(0, "simulate", self.write("k.s", text), *options)["kernels"][0]

    def refused(self, text, option, message, commands=COMMANDS):
        self.write("k.s", text)
        for command in commands:
            with self.subTest(option=option, command=command[0]):
                self.assertIn(message, self.run_tool(2, *command, *option.split()).stderr)


class ShapeTest(SettingTest):
    def test_one_number_is_one_row(self):
        one, row, square = (self.simulate(ROWS, "--workgroup-size", shape) for shape in ("256", "256,1,1", "16,16"))
        self.assertEqual(one, row)
        self.assertGreater(one["cycles"], 1.5 * square["cycles"])

    def test_more_threads_than_the_kernel_allows(self):
        self.refused(ROWS, "--workgroup-size 512", "k allows workgroups of at most 256 threads")

    def test_a_shape_that_the_kernel_does_not_require(self):
        square = ROWS.replace("    .args:", REQUIRED.replace("256, 1", "16, 16") + "    .args:")
        for option in ("--workgroup-size 8,32", "--workgroup-size 512", "--workgroup-size 128 --grid 4"):
            self.refused(square, option, "k requires workgroups of 16,16,1 threads", COMMANDS[2:])
        counted, required = self.simulate(square, "--workgroup-size=256"), self.simulate(square)
        self.assertEqual(counted["cycles"], required["cycles"])
        for report in (counted, self.simulate(square, "--workgroup-size=64")):
            self.assertIn("requires workgroups of 16,16,1", " ".join(report["assumptions"]))
        for command in COMMANDS[:2]:
            self.assertIn("k requires workgroups of 16,16,1", self.run_tool(0, *command, "--workgroup-size=64").stderr)


class ArgumentTest(SettingTest):
    def trips(self, text, *settings):
        report = self.simulate(text, "--waves=1", *(f"--arg={setting}" for setting in settings))
        return report["loops"][0]["iterations"] // report["waves"]

    def test_a_value_that_its_argument_cannot_hold(self):
        for setting in ("n=4294967301", "n=-2147483649", "16=4294967296"):
            self.refused(LOOP, f"--arg {setting}", f"--arg {setting}: k has 4 bytes for that argument")
        narrow = with_arguments(("n", 16, 1))
        for setting in ("n=256", "n=-129"):
            self.refused(narrow, f"--arg {setting}", "k has 1 byte for that argument")
        self.assertEqual([self.trips(narrow, "n=255"), self.trips(narrow, "n=-128")], [255, 128])
        self.assertEqual(self.trips(LOOP, "n=0xffffffff", "a=-1"), 1)
        self.refused(LOOP, "--arg a=-18446744073709551615", "does not set a kernel argument")
        self.refused(LOOP, "--sgpr s4=0x100000000", "more than 32 bits", COMMANDS[2:])
        self.refused(LOOP.replace("\nk:", "\nk: ; wavecnt: arg.n=0x100000005"), "", "k has 4 bytes", COMMANDS[2:])

    def test_an_offset_at_which_no_argument_starts(self):
        for setting, reason in (("24=1", "has only 24 bytes of arguments"), ("-4=1", "can have no argument"),
                                ("4294967312=1", "can have no argument"), ("18=1", "has no argument that starts there; it is inside 'n'"),
                                ("12=1", "has no argument that starts there; it is inside 'b'")):
            self.refused(LOOP, f"--arg={setting}", f"--arg {setting}: k {reason}")
        self.refused(with_arguments(("n", 16, 4), ("p", 24, 8)), "--arg 20=1", "has only padding there")

    def test_a_struct_and_what_the_metadata_leaves_out_are_set_by_offset(self):
        self.assertEqual(self.trips(with_arguments(("sizes", 16, 24)).replace("s[0:1], 16", "s[0:1], 20"), "20=5"), 5)
        self.assertEqual(self.trips(with_arguments(), "16=5"), 5)

    def test_a_pair_of_words_is_set_by_giving_both(self):
        pair = with_arguments(("size", 16, 8)).replace("s[0:1], 16", "s[0:1], 20")
        self.assertEqual([self.trips(pair, "16=-1", "20=5"), self.trips(pair, "20=6", "16=3")], [5, 6])
        for settings in ("--arg 20=5", "--arg 16=0x100000000 --arg 20=5", "--arg 16=1.5 --arg 20=5"):
            self.refused(pair, settings, "it is inside 'size'")
        self.refused(LOOP, "--arg 8=0 --arg 12=1", "it is inside 'b'")

    def test_an_offset_is_for_the_kernels_that_have_it(self):
        self.write("k.s", with_second_kernel(LOOP))
        for command in COMMANDS:
            self.run_tool(0, *command, "--arg=16=5")
        self.assertEqual(self.trips(with_second_kernel(LOOP), "16=5"), 5)
        self.refused(with_second_kernel(LOOP), "--arg 16=5 --kernel small", "small has only 8 bytes")
        self.refused(with_second_kernel(LOOP), "--arg 32=5", "--arg 32=5: ")
        self.write("both/k.s", LOOP)
        self.write("both/short.s", with_arguments(size=16))
        self.run_tool(0, "verify-waits", "--arg=16=5", "--disable=out-of-bounds", "both")
        self.assertIn("short.s: error: --arg 16=5", self.run_tool(2, "diff", "--arg=16=5", "both/k.s", "both/short.s").stderr)

    def test_an_added_kernel_need_not_have_every_argument(self):
        self.write("old.s", LOOP)
        self.write("new.s", with_second_kernel(LOOP))
        self.assertGreater(self.json(0, "diff", "--arg=n=5", "--max-cycles=1000000", "old.s", "new.s")["functions"][1]["new_cycles"], 0)


class ModelTest(SettingTest):
    def test_a_model_of_another_gpu_is_refused(self):
        def run(status, gpu, model):
            self.write("model.json", model)
            return self.run_tool(status, "simulate", "--model=model.json", f"--mcpu={gpu}", self.write("k.s", "s_endpgm\n")).stderr
        stored = (ROOT / "tests/stored/0.2/model.gfx1100.json").read_text()
        for gpu, model in (("gfx90a", self.run_tool(0, "model", "gfx90a").stdout), ("gfx1100", stored),
                           ("gfx950", json.dumps({"calibration": {"gpu": "gfx950"}, "parameters": {}}))):
            run(0, gpu, model)
            self.assertIn(f"model.json: error: this model is for {gpu}, and the code runs on gfx942", run(2, "gfx942", model))
        # The same file was printed for each GPU that shares the model.
        run(0, "gfx1101", stored)
        run(0, "gfx942", '{"gpu": "gfx940", "parameters": {}}')
        run(2, "gfx942", '{"gpu": 942, "parameters": {}}')


if __name__ == "__main__":
    unittest.main()
