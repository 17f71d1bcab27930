"""Run one of the product's commands, then print the most memory that it held."""

import json
import re
from pathlib import Path

from project.cli import main

if __name__ == "__main__":
    main()
    # `getrusage` would count the benchmark, from which this process was forked.
    [kilobytes] = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    print(json.dumps({"peak_mb": int(kilobytes) / 1024}))
