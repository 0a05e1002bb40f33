"""`make bench` runs every benchmark in a process of its own; `ARGS="mapping"` picks some."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
CONDA = Path(os.environ.get("ZENITH_MASK_RCNN_ENV") or FOLDER.parent / ".venv-mask-rcnn")

names = sys.argv[1:] or sorted(path.stem for path in FOLDER.glob("[!_]*.py"))
failed = []
for name in names:
    print(f"\n## {name}", flush=True)
    python = shutil.which(CONDA / "bin" / "python") if name == "detectors" else sys.executable
    if python is None:
        print("Skipped: it needs `make mask-rcnn`.")
    elif subprocess.run([python, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"\nThese did not finish: {', '.join(failed)}" if failed else 0)
