#!/usr/bin/env python3
"""Fails if the given C++ files define one name twice, where the linker would silently pick one of the two.

Each layer has a namespace, but those are inline, so a name must still mean one thing in the whole product.
"""
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

TYPES = {"class", "struct", "union", "enum", "typedef"}


def tags_of(paths: list[str]) -> list[dict[str, Any]]:
    """ctags cannot read `namespace a::inline b`, so it is given copies without the layers' names."""
    with tempfile.TemporaryDirectory() as folder:
        for index, path in enumerate(paths):
            Path(folder, str(index)).write_text(re.sub(r"::inline \w+", "", Path(path).read_text()))
        run = subprocess.run(["ctags-universal", "--output-format=json", "--language-force=C++", "--kinds-C++=csugtfv", "--fields=+nS",
                              "--sort=no", "-f", "-", *map(str, range(len(paths)))], cwd=folder, check=True, capture_output=True, text=True)
    return [tag | {"path": paths[int(tag["path"])]} for tag in map(json.loads, run.stdout.splitlines())]


def is_shared(tag: dict[str, Any]) -> bool:
    """Whether it stands right in a namespace that other files see."""
    scope = tag.get("scope", "")
    return tag.get("scopeKind") == "namespace" and scope.startswith("wavecnt") and "__anon" not in scope + tag["name"]


def main(paths: list[str]) -> int:
    places = defaultdict(list)
    for tag in filter(is_shared, tags_of(paths)):
        meaning = "type" if tag["kind"] in TYPES else tag.get("signature", "")
        places[f"{tag['scope']}::{tag['name']}", meaning].append(f"{tag['path']}:{tag['line']}")
    clashes = {name: found for (name, _), found in places.items() if len(found) > 1}
    for name, found in clashes.items():
        print(f"{found[1]}: error: {name} is also defined at {found[0]}", file=sys.stderr)
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
