"""Runs peers for the Rust driver: one JSON request a line in, one time in milliseconds out."""

import importlib
import json
import os
import sys
from pathlib import Path

from protocol import Request


def main() -> None:
    # Libraries print to standard output, so replies get a descriptor of their own.
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        for line in sys.stdin:
            fields = json.loads(line)
            module, function = fields["function"].split(".")
            inputs = [Path(path) for path in fields["inputs"]]
            request = Request(fields["settings"], fields["threads"], inputs)
            milliseconds, output = getattr(importlib.import_module(module), function)(request)
            output.tofile(fields["output"])
            print(milliseconds, file=replies, flush=True)


if __name__ == "__main__":
    main()
