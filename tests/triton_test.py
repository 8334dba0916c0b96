"""Triton's cache is enough: the LDS, the warps and the arguments' names come from the files beside a kernel."""
import unittest

from black_box import BlackBoxTest
from triton_cache import CODE, write_entry


class TritonTest(BlackBoxTest):
    def setUp(self):
        super().setUp()
        write_entry(self.folder / "cache/A", 32768)
        write_entry(self.folder / "cache/B", 65536)
        self.assemble("gemm", "gfx942", CODE).rename(self.folder / "cache/A/gemm.hsaco")

    def test_a_launch_needs_only_its_grid_and_arguments_by_name(self):
        launch = ("--grid", "32,32", "--device", "mi300x")
        stated, = self.json(0, "simulate", *launch, "--lds=32768", "--workgroup-size=256", "--arg", "32=1024", "gemm.s")["kernels"]
        for path in ("cache/A", "cache/A/gemm.amdgcn", "cache/A/gemm.hsaco"):
            kernel, = self.json(0, "simulate", *launch, "--arg", "K=1024", path)["kernels"]
            self.assertEqual((kernel["microseconds"], kernel["occupancy"]), (stated["microseconds"], stated["occupancy"]))

    def test_each_kernel_of_a_cache_is_run_and_checked_once(self):
        kernels = self.json(0, "simulate", "cache")["kernels"]
        self.assertEqual([(kernel["path"], kernel["occupancy"]["workgroups"]) for kernel in kernels],
                         [("cache/A/gemm.amdgcn", 2), ("cache/B/gemm.amdgcn", 1)])
        self.assertEqual(self.json(0, "simulate", "--lds=65536", "cache/A")["kernels"][0]["occupancy"]["workgroups"], 1)
        self.assertEqual([file["path"] for file in self.json(0, "verify-waits", "cache")["files"]], [kernel["path"] for kernel in kernels])
        self.assertIn("no wait, nop or delay changed", self.run_tool(0, "diff", "cache/A", "cache/B").stdout)
        self.assertIn("name the folder of one", self.run_tool(2, "diff", "cache", "cache/B").stderr)

    def test_damaged_metadata_is_named_and_other_json_is_not_read(self):
        counts = '{"name": "gemm", "num_warps": %s, "warp_size": 64, "shared": %s}'
        for text in ('{"name": "gemm", "num_', counts % (99, 0), counts % (4.5, 0), counts % (4, 1e20), "[]"):
            self.write("cache/B/gemm.json", text)
            self.assertIn("cache/B/gemm.json: error: Triton's metadata", self.run_tool(2, "simulate", "cache/B").stderr)
        self.write("own.amdgcn", CODE)
        self.write("own.json", "[]")
        self.run_tool(0, "simulate", "own.amdgcn")
        self.run_tool(2, "simulate", "cache/A", "-o", "cache/A/gemm.json")


if __name__ == "__main__":
    unittest.main()
