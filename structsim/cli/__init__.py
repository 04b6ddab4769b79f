"""The command line. Commands import what they need when they run, so that --help is instant."""

import os

from structsim.cli.supervisor import supervise


def main() -> None:
    supervise()  # before the other imports, so that Ctrl-C during them is quiet too
    try:
        from structsim.cli.commands import structsim
        from structsim.cli.session import run

        run(structsim)
    except MemoryError:  # there was none left even to word the message
        os.write(2, b"error: out of memory\n")
        os._exit(2)
