import sys

from backnumber.cli.main import main

sys.exit(main())
