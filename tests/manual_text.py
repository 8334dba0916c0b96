"""Reads the examples in a page of the manual, and compares real output with them."""
import os
import re
import subprocess
import sys
from pathlib import Path

from black_box import WAVECNT


def blocks(markdown, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", markdown, re.S | re.M)


def steps(markdown):
    """Each command of the console blocks, with the output that is shown for it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(markdown, "console")), re.M)


def is_shown_by(shown, output):
    """`...` stands for some lines if it is alone on its line, and else for any text."""
    def pattern(line):
        return r"(?:.*\n)+?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
    return re.fullmatch("".join(map(pattern, shown.splitlines())), output) is not None


def outputs_of(commands, folder):
    """Runs the commands in one shell, as a reader would."""
    script = "end() { local status=$?; printf '\\0'; return $status; }\n" + "".join(f"{command}\nend\n" for command in commands)
    path = os.pathsep.join([str(Path(WAVECNT).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(["bash", "-c", script], cwd=folder, env={**os.environ, "PATH": path}, text=True, stdout=subprocess.PIPE,
                         stderr=subprocess.STDOUT)
    return run.stdout.split("\0")[:-1]
