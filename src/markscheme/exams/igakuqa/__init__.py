"""IgakuQA (Kasai, Kasai, Sakaguchi, Yamada and Radev, arXiv 2303.18027)."""

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.igakuqa.baselines import Baselines
from markscheme.exams.igakuqa.loading import RELEASE, TITLE, load

IGAKUQA = Benchmark(title=TITLE, release=RELEASE, load=load, reply_files=Baselines())
