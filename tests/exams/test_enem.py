import csv
import shutil
from pathlib import Path

import pytest
from conftest import shared_data
from helpers import jsonl, rows

import markscheme
from markscheme.exams.catalog import load_exam

FIRST = {"LC": 1, "CH": 46, "CN": 91, "MT": 136}
PARAMETERS = "analise-enem/src/tri_enem/data/itens/2024/ITENS_PROVA_2024.csv"


@pytest.fixture(scope="module")
def data():
    return shared_data("enem")


def test_real_candidates_get_their_official_scores(data):
    with shared_data("enem-candidates.csv").open(encoding="utf-8") as file:
        candidates = list(csv.DictReader(file))
    assert len(candidates) == 35
    for area, first in FIRST.items():
        sat = {f"c{n}": row for n, row in enumerate(candidates) if row["area"] == area}
        answers = [
            {"candidate": who, "id": f"questao_{number:02}", "reply": reply}
            for who, row in sat.items()
            for number, reply in enumerate(row["answers"], first)
        ]
        path = jsonl(f"{area}.jsonl", answers)
        runs = markscheme.run("enem", data=data, answers=path, subset=area).runs
        assert len(runs) == len(sat)
        for run in runs:
            (paper,) = run.papers
            official = float(sat[run.name]["official_score"])
            assert paper.scaled == pytest.approx(official, abs=0.1)
            assert 10 < paper.standard_error < 100


def test_the_report_leads_with_the_papers_that_were_sat(data):
    answers = [{"id": f"questao_{n}", "reply": "A"} for n in range(46, 91)]
    (run,) = markscheme.run("enem", data=data, answers=jsonl("a.jsonl", answers)).runs
    paper = run.papers[1]
    score = f"{paper.scaled:.1f} ± {paper.standard_error:.1f}"
    assert f"enem-a has {score} in CH." in markscheme.write_report().read_text("utf-8")


def test_the_annulled_question_counts_for_nothing(data):
    found = set()
    items = [item for item in load_exam("enem", data).items if item.paper == "CN"]
    for reply in ("A", "E", ""):
        answers = [{"id": i.id, "reply": "".join(i.scheme.key) or reply} for i in items]
        path = jsonl(f"{reply}x.jsonl", answers)
        (run,) = markscheme.run("enem", data=data, answers=path, subset="CN").runs
        accuracy, (paper,) = run.metrics["accuracy"], run.papers
        assert (accuracy.value, accuracy.n, paper.marks, paper.out_of) == (
            1,
            44,
            44,
            44,
        )
        assert run.headlines == ["accuracy"]
        found.add(paper.scaled)
    assert len(found) == 1
    assert ("questao_124", "marked", None) in rows("id", "status", "correct")


def test_the_three_conditions_are_three_runs_in_portuguese(data, server, cli):
    server.respond = lambda call: "Resposta: B"
    sit = ("run", "enem", "--data", data, "--model", "openai/m")
    only = ("--only", "id=questao_02,questao_122")
    seen = {}
    for flags in ((), ("--descriptions",), ("--no-images",)):
        server.calls.clear()
        assert cli(*sit, *only, *flags).code == 0
        seen[flags] = sorted(
            server.calls, key=lambda call: "vetor" in call.text.lower()
        )
        assert all("Termine a sua resposta" in call.text for call in server.calls)
        assert not any("placeholder" in call.text for call in server.calls)
    shown, described, hidden = seen.values()
    assert all(call.images for call in shown)
    assert not any(call.images for call in described + hidden)
    assert "A.\n[Descrição do vetor" in described[1].text.replace("\n\n", "\n")
    assert all("[figura não exibida]" in call.text for call in hidden)
    assert not any("Descrição" in call.text for call in shown + hidden)
    (board,) = markscheme.compare().exams
    names = {entry.label for entry in board.entries}
    assert names == {"enem-m", "enem-m-descriptions", "enem-m-no-images"}
    kinds = {contrast.kind for contrast in board.contrasts}
    assert kinds == {"images", "descriptions", "images-over-descriptions"}
    assert not board.warnings
    server.calls.clear()
    assert cli(*sit, *only, "--descriptions").code == 0
    assert not server.calls
    assert cli(*sit, "--descriptions", "--no-images").code == 2


def test_the_parameters_may_lie_anywhere_under_data(data, cli):
    shutil.copytree(data / "gpt-4-enem", "copy/gpt-4-enem")
    ended = cli("check", "enem", "--data", "copy")
    assert (ended.code, "has no ITENS_PROVA_2024.csv" in ended.err) == (2, True)
    Path("copy/inep/DADOS").mkdir(parents=True)
    file = Path(shutil.copy(data / PARAMETERS, "copy/inep/DADOS"))
    assert not markscheme.check("enem", data="copy").differs
    text = file.read_text("utf-8")
    file.write_text(text.replace(";0.0;", ";0;").replace(";1.0;", ";1;"), "latin-1")
    check = markscheme.check("enem", data="copy")
    assert check.differs
    assert check.papers == markscheme.check("enem", data=data).papers
    file.write_text(text.replace(";A;", ";B;"), "utf-8")
    ended = cli("check", "enem", "--data", "copy")
    assert (ended.code, "no question with this number and key" in ended.err) == (
        2,
        True,
    )


def test_both_licences_are_named(data):
    credit = load_exam("enem", data).info.credit
    assert "PolyForm Noncommercial" in credit
    assert "unverified" in credit
