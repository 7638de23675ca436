"""One file for each DVC stage. The logic is in the library, so an upgrade reaches this workspace."""

import importlib.util
import sys

# DVC runs whichever `python` is first on PATH, which need not be the one that DVC itself runs in.
if not all(importlib.util.find_spec(package) for package in ("seethink", "hydra")):
    sys.exit(f"error: {sys.executable} lacks seethink. Activate its environment: `source .venv/bin/activate`.")
