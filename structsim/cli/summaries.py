"""Results, worded for the terminal."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.messages import counted, quoted

if TYPE_CHECKING:
    from structsim.learn.evaluation import Evaluation

_SCORE_NAMES = {
    "accuracy": "accuracy",
    "roc_auc": "ROC AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R2",
}


def evaluation_json(result: "Evaluation", items: Collection, measure: str) -> str:
    content: dict[str, Any] = vars(result) | {"measure": measure, "skipped": len(items.skipped)}
    for key in ("scores", "baseline", "length_baseline"):
        content[key] = content[key] and {
            name: score._asdict() for name, score in content[key].items()
        }
    return json.dumps(content, indent=2)


def evaluation_text(result: "Evaluation", items: Collection, measure: str) -> str:
    classes = f" into {len(result.classes)} classes" if result.classes else ""
    if result.classes and len(result.classes) <= 6:
        classes += f" ({', '.join(map(quoted, result.classes))})"
    method = f"SVM, nested {len(result.chosen)}-fold cross-validation"
    if result.test_items:
        method = f"SVM, tuned on those and scored on {counted(result.test_items, 'test item')}"
    trivial = "the commonest class" if result.classes else "the mean"
    rows = [
        ("task", f"{result.task} of {result.items:,} {items.noun}{classes}"),
        ("measure", measure),
        ("method", method),
    ]
    for name, score in result.scores.items():
        spread = "" if result.test_items else f" +/- {_figure(score.std)}"
        baseline = f"{trivial}: {_figure(result.baseline[name].mean)}"
        if result.length_baseline:
            baseline += f"; length alone: {_figure(result.length_baseline[name].mean)}"
        rows.append((_SCORE_NAMES[name], f"{_figure(score.mean)}{spread}  ({baseline})"))
    return "\n".join(f"{name:<10}{value}" for name, value in rows)


def _figure(value: float) -> str:
    return f"{value:.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.2e}"


def cluster_text(method: str, labels: Array) -> str:
    name = "kernel k-means" if method == "kmeans" else "spectral clustering"
    sizes = [f"{size:,}" for _, size in sorted(Counter(labels.tolist()).items())]
    shown = ", ".join(sizes[:20]) + ", ..." * (len(sizes) > 20)
    return f"{name}: {counted(len(sizes), 'cluster')}, of sizes {shown}"
