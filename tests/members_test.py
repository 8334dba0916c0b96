"""The members of an archive give the result of the same files on disk, and macOS's attribute files give none."""
import json
import os
import re
import unittest

from black_box import BlackBoxTest, target
from newer_inputs_test import wheel
from triton_cache import CODE, write_entry

FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n"
GFX942 = target("gfx942")
ATTRIBUTES = b"\0\5\x16\7\0\2\0\0Mac OS X        \0\2" + bytes(50)


class MembersTest(BlackBoxTest):
    def report(self, status, path):
        """With the paths from the folder or archive on, and without the groups, which are hashed from the paths."""
        (self.folder / "temporary").mkdir(exist_ok=True)
        run = self.run_tool(status, "verify-waits", "--format=json", path, env=os.environ | {"TMPDIR": str(self.folder / "temporary")})
        self.assertEqual(os.listdir(self.folder / "temporary"), [])
        return json.loads(re.sub(r'"group": "\w+",', "", run.stdout.replace(path + "/", "")))

    def assert_same_as_on_disk(self, status, members):
        members = {name: content if isinstance(content, bytes) else content.encode() for name, content in sorted(members.items())}
        folder = f"folder{len(os.listdir(self.folder))}"
        for name, content in members.items():
            (self.folder / folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(f"{folder}/{name}", content)
        self.write("p.whl", wheel(members))
        self.assertEqual(self.report(status, "p.whl"), self.report(status, folder))

    def test_every_encoding(self):
        text = "\ufeff" + (GFX942 + FAULT).replace("\n", "\r\n")
        self.assert_same_as_on_disk(1, {f"p/{encoding}.s": text.encode(encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-8")})
        self.assert_same_as_on_disk(2, {"p/unmarked.s": (GFX942 + FAULT).encode("utf-16-le")})

    def test_the_c_preprocessor_and_includes(self):
        self.assert_same_as_on_disk(1, {"p/k.S": GFX942 + "#define R v1\n" + FAULT.replace("v1", "R")})
        self.assert_same_as_on_disk(1, {"p/k.S": '#include "../common/all.h"\n', "common/all.h": GFX942 + '#include "body.h"\n',
                                        "common/body.h": FAULT})
        self.assert_same_as_on_disk(1, {"p/k.s": GFX942 + '.include "body.inc"\n', "p/body.inc": FAULT, "q/body.inc": "s_endpgm\n"})
        self.assert_same_as_on_disk(2, {"p/k.S": GFX942 + '#include "body.h"\n', "p/body.h": "s_nonsense\n"})

    def test_several_files_in_one(self):
        self.assert_same_as_on_disk(1, {"p/k.s": CODE + CODE.replace("s_waitcnt vmcnt(0)", "")})

    def test_a_member_cannot_be_written_outside_the_temporary_folder(self):
        self.write("p.whl", wheel({"k.s": (GFX942 + '.include "out.inc"\n').encode(), "../../out.inc": FAULT.encode()}))
        self.report(1, "p.whl")
        self.assertFalse((self.folder / "out.inc").exists())

    def test_a_static_archive(self):
        self.write("k.s", "\ufeff" + GFX942 + FAULT, "utf-16-le")
        self.write("host.S", "#define sys_wait_for 1\nret\n")
        self.write("._k.s", ATTRIBUTES)
        self.call("ar", "rcS", "k.a", "._k.s", "k.s", "host.S")
        self.assertEqual([finding["path"] for finding in self.findings(1, "k.a")], ["k.a/k.s"])

    def test_tritons_cache_with_macos_attributes(self):
        write_entry(self.folder / "cache/A", 32768)
        expected = [self.json(0, command, "cache") for command in ("simulate", "verify-waits")]
        for name in ("gemm.amdgcn", "gemm.json", "gemm.ttgir", "gemm.hsaco"):
            self.write(f"cache/A/._{name}", ATTRIBUTES)
            self.write(f"cache/__MACOSX/._{name}", ATTRIBUTES)
        self.assertEqual([self.json(0, command, "cache") for command in ("simulate", "verify-waits")], expected)
        self.run_tool(0, "diff", "cache/A", "cache/A")
        files = {str(path.relative_to(self.folder / "cache")): path.read_bytes() for path in self.folder.glob("cache/*/*")}
        self.assert_same_as_on_disk(0, files)
        self.assert_same_as_on_disk(2, files | {"A/gemm.json": "[]"})


if __name__ == "__main__":
    unittest.main()
