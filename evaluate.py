"""The same as `docvecs evaluate`. The options are in conf/evaluate.yaml, and `--help` lists them."""

import sys

from docvecs.cli import run

if __name__ == "__main__":
    run("evaluate", sys.argv[1:])
