"""IgakuQA (Kasai, Kasai, Sakaguchi, Yamada and Radev, arXiv 2303.18027)."""

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.igakuqa.baselines import Baselines
from markscheme.exams.igakuqa.loading import RELEASE, TITLE, load

IGAKUQA = Benchmark(
    title=TITLE,
    release=RELEASE,
    load=load,
    reply_files=Baselines(),
    released_caution=(
        "The release's prompts leave the patient's case out of 30 follow-up questions "
        "a year. Students saw it, so replies to those prompts are at a disadvantage."
    ),
)
