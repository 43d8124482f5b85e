"""The same as `docvecs train`. The options are in conf/train.yaml, and `--help` lists them."""

import sys

from docvecs.cli import run

if __name__ == "__main__":
    run("train", sys.argv[1:])
