"""The group of commands."""

import click

from structsim.cli import (
    clustering,
    explaining,
    inspection,
    learning,
    listing,
    matrices,
    predicting,
    searching,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="structsim")
def structsim() -> None:
    """Compare graphs, molecules, sequences and time series, and learn from the result.

    FILE is a table, SDF, FASTA, a TU folder, a UCR file or one of many more; or a folder of
    such files, or one for each class. To see how it is read, run: structsim inspect FILE
    """


for _command in (
    matrices.gram,
    matrices.distances,
    matrices.features,
    inspection.inspect,
    learning.evaluate,
    learning.fit,
    predicting.predict,
    explaining.explain,
    clustering.cluster,
    searching.search,
    searching.prepare,
    searching.pick,
    listing.measures,
):
    structsim.add_command(_command)
