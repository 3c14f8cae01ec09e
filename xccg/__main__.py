"""`python -m xccg`."""

import sys

from xccg.cli.main import main

sys.exit(main())
