#!/usr/bin/env python3
"""Disassembles code objects, builds each again with LLVM's tools, and compares the code, the descriptors and the metadata.

usage: check_disassembly.py WAVECNT OBJECT...

It exits with 1 if one differs or does not build. One that wavecnt refuses is only counted, with the reason.
"""
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def contents(path: Path) -> dict[str, bytes]:
    """The code and the notes by section, and each descriptor with the offset of its entry in place of the distance to it."""
    data = path.read_bytes()
    (table,), (count, names) = struct.unpack_from("<Q", data, 40), struct.unpack_from("<HH", data, 60)
    headers = [struct.unpack_from("<IIQQQQI", data, table + 64 * index) for index in range(count)]

    def string(section: int, offset: int) -> str:
        start = headers[section][4] + offset
        return data[start:data.index(b"\0", start)].decode()

    sections = {string(names, header[0]): header for header in headers}
    found = {name: data[header[4]:header[4] + header[5]] for name, header in sections.items() if name in (".text", ".note")}
    found["flags"] = data[7:9] + data[48:52]
    symbols = sections.get(".symtab") or sections[".dynsym"]
    for at in range(symbols[4], symbols[4] + symbols[5], 24):
        name, _, _, section, address, _ = struct.unpack_from("<IBBHQQ", data, at)
        if string(symbols[6], name).endswith(".kd"):
            start = headers[section][4] + address - headers[section][3]
            entry = address + struct.unpack_from("<q", data, start + 16)[0] - sections[".text"][3]
            found[string(symbols[6], name)] = data[start:start + 16] + struct.pack("<q", entry) + data[start + 24:start + 64]
    return found


def build(assembly: Path) -> Path:
    """By the commands in its first line."""
    folder = assembly.parent
    for command in assembly.read_text().split("\n", 1)[0].removeprefix("; ").split(" && "):
        program, *arguments = command.split()
        arguments = [assembly.name if argument == "k.s" else argument for argument in arguments]
        subprocess.run([program + "-22", *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return folder / arguments[-1]


def verdict(tool: str, path: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        assembly = Path(folder, "k.s")
        run = subprocess.run([tool, "disassemble", path, "-o", assembly], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            return ("refused: " if run.returncode == 2 else "crashes: ") + re.sub(r".*?error: |at 0x\w+, ", "", run.stderr.strip())
        try:
            old, new = contents(path), contents(build(assembly))
        except subprocess.CalledProcessError as error:
            return "does not build: " + re.sub(r"^\S+ ", "", error.stderr.split("\n")[0])
        differing = sorted({"a descriptor" if key.endswith(".kd") else key for key in old | new if old.get(key) != new.get(key)})
        return "differs: " + ", ".join(differing) if differing else "the same"


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    paths = [Path(name) for name in sys.argv[2:]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda path: verdict(sys.argv[1], path), paths))
    for text, count in Counter(verdicts).most_common():
        print(f"{count:6} {text}" + ("" if text == "the same" else f" (as {paths[verdicts.index(text)]})"))
    sys.exit(any(not text.startswith(("the same", "refused")) for text in verdicts))


if __name__ == "__main__":
    main()
