"""ENEM 2024, from the release of Pires, Almeida, Abonizio and Nogueira."""

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.enem.loading import RELEASE, TITLE, load
from markscheme.exams.enem.parameters import PARAMETERS

ENEM = Benchmark(
    title=TITLE, release=RELEASE, further_releases=(PARAMETERS,), load=load
)
