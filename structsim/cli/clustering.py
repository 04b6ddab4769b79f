"""The command that clusters."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli import options
from structsim.cli.inputs import PATH, Inputs, open_output, with_inputs
from structsim.cli.reporting import open_report, report_option
from structsim.cli.session import note

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.learn.clustering import Clustering


@click.command()
@with_inputs
@click.option("--method", type=click.Choice(options.METHODS), default="kmeans", show_default=True)
@options.clustering
@options.embedding
@options.settings
@options.seed
@click.option("--tree", type=PATH, help="A file for a hierarchical method's tree, as Newick.")
@report_option
@options.csv_output
def cluster(
    inputs: Inputs,
    method: str,
    tree: Path | None,
    report: Path | None,
    output: Path | None,
    **given: Any,
) -> None:
    """Write each item's cluster, with its medoid and silhouette."""
    from structsim.io.writing import write_table

    inputs.check_output(output, (".csv",))
    inputs.check_output(tree, None, output)
    if tree is not None and method not in options.METHODS[options.METHODS.index("single") :]:
        raise ValueError(f"the method {method} makes no tree: choose one such as average")
    with (
        open_output(output) as file,
        open_output(tree) as tree_file,
        open_report(inputs, report, tree) as write_report,
    ):
        items, result = run_clustering(inputs, method, **given)
        labels = result.labels.tolist()
        columns = {
            "id": items.ids,
            "cluster": labels,
            "medoid": ["" if label < 0 else items.ids[result.medoids[label]] for label in labels],
            "silhouette": result.silhouettes.tolist(),
        }
        for number, chances in enumerate(
            () if result.probabilities is None else result.probabilities.T
        ):
            columns[f"probability_{number}"] = chances.tolist()
        if items.target is not None:
            columns["target"] = items.target
        write_table(file, list(columns), *columns.values())
        if tree is not None:
            tree_file.write(f"{result.model.newick(items.ids)}\n".encode(errors="replace"))
        if write_report:
            from structsim.report.cluster_page import cluster_page

            write_report(cluster_page(inputs.name, method, result, items, inputs.threads), items)


def run_clustering(
    inputs: Inputs,
    method: str,
    clusters: int | str | None,
    settings: tuple[str, ...],
    seed: int,
    **given: Any,
) -> tuple["Collection", "Clustering"]:
    from structsim import learn
    from structsim.io.summaries import cluster_lines

    if clusters is None and method not in ("components", "butina", "dbscan"):
        raise ValueError("say how many clusters to make: give --clusters a number, or auto")
    params = {key: value for key, value in given.items() if value is not None}
    params |= options.parse_settings(settings) | {"random_state": seed, "threads": inputs.threads}
    clusters = params.pop("n_clusters", clusters)
    items, measure = inputs.load()
    result = learn.cluster(measure, items, clusters or "auto", method=method, **params)
    inputs.announce(items, result.model.measure_)
    for line in cluster_lines(method, params.get("by", "silhouette"), result, items):
        note(line)
    return items, result
