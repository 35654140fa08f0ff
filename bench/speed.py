"""Measures the figures in docs/speed.md. Run it with `make bench` on an otherwise idle machine."""

import argparse
import os
from pathlib import Path

import drawing_speed
import memory_speed
import text_speed

PARTS = ("drawings", "sitting", "marking", "memory")


def whole_path(given):
    """The commands that are measured run in another folder."""
    return Path(given).absolute()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=whole_path,
        help="a copy of GenExam; without it, one is downloaded",
    )
    parser.add_argument(
        "--replies",
        type=whole_path,
        help="labelled replies, to mark real reasoning too",
    )
    parser.add_argument(
        "--inspect", type=whole_path, help="Inspect's command, to measure beside ours"
    )
    parser.add_argument("--only", choices=PARTS, help="one part, and not all")
    parser.add_argument(
        "--tenfold",
        action="store_true",
        help="also the large sizes, which need 21 GB of disk",
    )
    given = parser.parse_args()
    parts = [given.only] if given.only else PARTS

    print(f"{os.cpu_count()} cores.")
    if "drawings" in parts:
        drawing_speed.drawings(given.data, given.inspect, given.tenfold)
    if "sitting" in parts:
        text_speed.sitting(given.inspect)
    if "marking" in parts:
        text_speed.marking(given.replies, given.tenfold)
    if "memory" in parts:
        memory_speed.in_memory(given.replies)


if __name__ == "__main__":
    main()
