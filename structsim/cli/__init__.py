"""The command line. Commands import what they need when they run, so that --help is instant."""

from structsim.cli.commands import structsim
from structsim.cli.session import run


def main() -> None:
    run(structsim)
