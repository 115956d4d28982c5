"""The `tickmint` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python's own handler would not run until the command was over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
