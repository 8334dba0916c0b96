"""Runs the program that a wheel holds, as `wavecnt` or `python -m wavecnt`."""
import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("wavecnt")
    os.execv(program, ["wavecnt", *sys.argv[1:]])


if __name__ == "__main__":
    main()
