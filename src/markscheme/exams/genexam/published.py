"""The scores on the release's leaderboard, at the pinned commit."""

from pathlib import Path

from markscheme.files.yamlfile import read_yaml
from markscheme.schema.findings import Published

CREDIT = "From the README of OpenGVLab/GenExam at 6f324dd1 (Wang et al., MIT licence)."
CAUTION = (
    "Judged by GPT-5 on all 1,000 items as released, so not comparable with scores "
    "from another judge. Nearly all are means over subjects."
)


def published_scores() -> Published:
    board = read_yaml(Path(__file__).with_suffix(".yaml"))
    rows = []
    by_subject: dict[str, dict[str, dict[str, float]]] = {}
    for model, by_metric in board["models"].items():
        overall = {}
        for metric, figures in by_metric.items():
            *scores, overall[metric] = (round(float(x) / 100, 3) for x in figures)
            in_subjects = dict(zip(board["subjects"], scores, strict=True))
            by_subject.setdefault(metric, {})[model] = in_subjects
        rows.append((model, overall["strict"], overall["relaxed"]))
    return Published(CREDIT, CAUTION, rows, "GPT-5", by_subject)
