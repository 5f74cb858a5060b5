import sys

from textseg_app.cli import main

sys.exit(main())
