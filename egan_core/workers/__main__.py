import sys
from pathlib import Path

from egan_core.workers.service import main

main(Path(sys.argv[1]))
