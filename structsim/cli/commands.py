"""The group of commands."""

import click

from structsim.cli import clustering, learning, matrices


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="structsim")
def structsim() -> None:
    """Compare graphs, molecules, sequences and time series, and learn from the result.

    FILE is a TU folder, a SMILES table or .smi file, FASTA, or a UCR .tsv or .ts file.
    """


for _command in (
    matrices.gram,
    matrices.distances,
    learning.evaluate,
    learning.fit,
    learning.predict,
    clustering.cluster,
):
    structsim.add_command(_command)
