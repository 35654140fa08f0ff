"""The methods own their metrics, and the report shows whichever they have."""

import re

from conftest import ROOT

from markscheme.marking.methods import METRICS
from markscheme.schema.results import CORRECTED, PERCENTILE, STUDENT_ACCURACY

SOURCE = ROOT / "src" / "markscheme"


def test_no_metric_is_named_in_the_report_or_the_command_line():
    # "marks" is also an ordinary word there, and a field of an attempt.
    names = [*METRICS.keys() - {"marks"}, STUDENT_ACCURACY, PERCENTILE, CORRECTED]
    names += [metric.macro for metric in METRICS.values()]
    # A name as a whole string, as in metrics["relaxed"].
    quoted = re.compile(rf"""["'](?:{"|".join(names)})["']""")
    found = {}
    for path in [*SOURCE.glob("report/**/*"), *SOURCE.glob("cli/*")]:
        if path.suffix in (".py", ".html", ".js"):
            if matches := quoted.findall(path.read_text(encoding="utf-8")):
                found[path.name] = matches
    assert found == {}
