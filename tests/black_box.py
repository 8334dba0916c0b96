"""What the tests that run the program as a user does have in common. $WAVECNT is its path."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

WAVECNT = os.environ["WAVECNT"]
ROOT = Path(__file__).resolve().parent.parent


def target(gpu):
    return f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n'


class BlackBoxTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    def run_tool(self, status, *arguments, **options):
        """`status` is the exit code, or a tuple of those that are allowed."""
        options.setdefault("cwd", self.folder)
        run = subprocess.run([WAVECNT, *arguments], capture_output=True, text=True, errors="replace", **options)
        self.assertIn(run.returncode, status if isinstance(status, tuple) else (status,), run.stderr + run.stdout[:2000])
        return run

    def json(self, status, command, *arguments):
        return json.loads(self.run_tool(status, command, "--format", "json", *arguments).stdout)

    def findings(self, status, *arguments):
        return [finding for file in self.json(status, "verify-waits", *arguments)["files"] for finding in file["findings"]]

    def call(self, *command):
        """Runs another program, and returns what it prints."""
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def assemble(self, name, gpu, text, *options):
        """Makes NAME.s, NAME.o and NAME.co."""
        self.write(name + ".s", text)
        self.call("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-filetype=obj", *options, name + ".s", "-o", name + ".o")
        self.call("ld.lld-22", "-shared", name + ".o", "-o", name + ".co")
        return self.folder / (name + ".co")
