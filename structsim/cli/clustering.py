"""The command that clusters."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli import options, outputs
from structsim.cli.inputs import Inputs, with_inputs
from structsim.cli.options import PATH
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
@options.report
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
    outputs.check_table(inputs, output)
    outputs.check_output(inputs, tree, output)
    outputs.check_report(inputs, report, tree)
    if tree is not None and method not in options.TREE_METHODS:
        raise ValueError(f"the method {method} makes no tree: choose one such as average")
    items, result = run_clustering(inputs, method, **given)
    with outputs.open_output(output) as file, outputs.open_output(tree) as tree_file:
        outputs.write_columns(file, _columns(items, result))
        if tree:
            tree_file.write(f"{result.model.newick(items.ids)}\n".encode(errors="replace"))
        if report:
            from structsim.report.cluster_page import cluster_page

            page = cluster_page(inputs.name, method, result, items, inputs.threads)
            outputs.write_report(report, page, items)


def _columns(items: "Collection", result: "Clustering") -> dict[str, Any]:
    labels = result.labels.tolist()
    columns = {
        "id": items.ids,
        "cluster": labels,
        "medoid": ["" if label < 0 else items.ids[result.medoids[label]] for label in labels],
        "silhouette": result.silhouettes.tolist(),
    }
    if result.probabilities is not None:
        for number, chances in enumerate(result.probabilities.T):
            columns[f"probability_{number}"] = chances.tolist()
    if items.target is not None:
        columns["target"] = items.target
    return columns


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

    if clusters is None and method not in options.DENSITY_METHODS:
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
