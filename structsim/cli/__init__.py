"""The command line. Commands import what they need when they run, so that --help is instant."""

from structsim.cli.supervisor import supervise


def main() -> None:
    supervise()  # first, so that Ctrl-C during these imports is quiet too

    from structsim.cli.commands import structsim
    from structsim.cli.session import run

    run(structsim)
