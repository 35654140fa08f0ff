"""Gakucho (Takami, Tateisi, Sekine and Miyao, arXiv 2605.11663)."""

from markscheme.exams.benchmark import Benchmark
from markscheme.exams.gakucho.loading import RELEASE, TITLE, load
from markscheme.exams.gakucho.predictions import Predictions

GAKUCHO = Benchmark(title=TITLE, release=RELEASE, load=load, reply_files=Predictions())
