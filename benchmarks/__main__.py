"""Every timing, one after another, each beside its peers: python -m benchmarks [--quick]"""

import subprocess
import sys

for name in ("jobs", "tagger", "agreement", "scoring", "consensus", "formats", "silver", "studies", "scale"):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
