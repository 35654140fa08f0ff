"""GenExam (Wang et al., arXiv 2509.14232)."""

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.genexam.layout import write_layout
from markscheme.exams.genexam.loading import RELEASE, TITLE, load
from markscheme.exams.genexam.published import published_scores
from markscheme.exams.genexam.results import ResultFiles

GENEXAM = Benchmark(
    title=TITLE,
    release=RELEASE,
    load=load,
    verdict_files=ResultFiles(),
    write_layout=write_layout,
    published=published_scores,
)
