"""Runs one peer in a process of its own: `worker.py MODULE.FUNCTION FOLDER [NUMBER]`."""

import importlib
import json
import sys
import warnings
from pathlib import Path


def main() -> None:
    warnings.simplefilter("ignore")
    name, folder, *numbers = sys.argv[1:]
    module, function = name.split(".")
    peer = getattr(importlib.import_module(module), function)
    print(json.dumps(peer(Path(folder), *map(float, numbers))._asdict()))


if __name__ == "__main__":
    main()
