"""Marks by people and by panels, and the scores that follow from them."""

import csv
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from helpers import answer_in, drawing_exam, essays, jsonl, rows, says, write
from scipy.stats import kendalltau
from services import Fail, verdict

import markscheme
from markscheme.marking.methods.forms import PersonInput
from markscheme.people.assignments import HandMarking
from markscheme.store.folder import Store


@contextmanager
def marking_by_hand():
    with Store(Path("results"), write=True) as store:
        yield HandMarking(store)


def truth(answer):
    return PersonInput(correct=answer.attempt.answer.reply.startswith("good"))


def mark_sample(person, size, how=truth):
    with marking_by_hand() as hand_marking:
        while answer := hand_marking.next_in_sample(person, size).answer:
            hand_marking.save(person, answer, how(answer))


def score(**which):
    (only,) = markscheme.score(**which).runs
    return only


@pytest.fixture
def lenient(server):
    server.respond = lambda call: says(True)
    return lambda size, **more: markscheme.run(
        essays(size), answers="essays.jsonl", judge="openai/yes", **more
    )


def test_people_settle_pending_attempts_and_a_tie_waits_to_be_settled():
    markscheme.run(essays(4), answers="essays.jsonl")
    mark_sample("Ana", 3)
    assert score().counts == {"marked": 3, "pending": 1, "failed": 0, "missing": 0}
    assert sorted(rows("status", "marker"), key=str) == [("marked", "Ana")] * 3 + [
        ("pending", None)
    ]
    mark_sample("Ana", 4)
    mark_sample(
        "Ben", 4, lambda answer: PersonInput(correct=answer.attempt.item.id != "q2")
    )
    assert (
        score().counts["pending"],
        score(marker="Ana").metrics["accuracy"].value,
    ) == (1, 0.5)
    with marking_by_hand() as hand_marking:
        ((answer, is_settled),) = hand_marking.disagreements()
        assert (answer.attempt.item.id, is_settled) == ("q4", False)
        assert hand_marking.history("Ana", answer)[-1].correct is False
        assert hand_marking.history("Ben", answer)[-1].correct is True
        hand_marking.save("Ben", answer, PersonInput(correct=True), settles=True)
    assert (score().complete, score().judge, score().metrics["accuracy"].value) == (
        True,
        "people",
        0.75,
    )
    assert ("q4", "settled", "Ben") in rows("id", "marker", "by")


def test_people_stand_in_only_where_the_judge_gave_no_mark(server):
    server.respond = lambda call: (
        Fail("bad_request") if answer_in(call) == "bad 2" else says(True)
    )
    markscheme.run(essays(4), answers="essays.jsonl", judge="openai/yes")
    mark_sample("Ana", 4)
    assert (score().metrics["accuracy"].value, score().complete) == (0.75, True)
    assert "People marked 1 attempt" in score().warnings[0]
    assert score(marker="openai/yes").counts["failed"] == 1


def test_a_change_and_an_undo_keep_the_earlier_marks():
    markscheme.run(essays(1), answers="essays.jsonl")
    with marking_by_hand() as hand_marking:
        (answer,) = hand_marking.answers
        for correct in (True, False, False):
            hand_marking.save("Ana", answer, PersonInput(correct=correct))
        number, _ = hand_marking.last_mark("Ana")
        assert (
            hand_marking.undo("Ben", number) is None
            and hand_marking.undo("Ana", number)
            and hand_marking.undo("Ana", number) is None
        )
        history = hand_marking.store.people.history(answer.place, answer.attempt.basis)
    assert [
        (change.mark.by, change.mark.correct, change.undone) for change in history
    ] == [
        ("Ana", True, False),
        ("Ana", False, True),
    ]
    assert rows("correct") == [(True,)]
    markscheme.run(
        "essays", answers=jsonl("essays.jsonl", [{"id": "q1", "reply": "other words"}])
    )
    assert rows("status") == [("pending",)]


def test_samples_are_seeded_and_overlap():
    samples = []
    for out, seed in (("a", 0), ("b", 0), ("c", 1)):
        markscheme.run(essays(60), answers="essays.jsonl", out=out)
        with Store(Path(out), write=True) as store:
            samples.append(
                [
                    [
                        s.attempt.item.id
                        for s in HandMarking(store, seed=seed).assigned(name, 20)
                    ]
                    for name in ("Ana", "Ben")
                ]
            )
    assert samples[0] == samples[1] != samples[2]
    assert len(set(samples[0][0]) & set(samples[0][1])) == 4


def test_a_random_sample_corrects_a_lenient_judge(lenient, cli):
    lenient(120)
    mark_sample("Ana", 40)
    found = cli("score", "--json").json["runs"][0]["metrics"]
    fixed = found["accuracy_corrected"]
    assert found["accuracy"]["value"] == 1 and fixed["low"] < 0.5 < fixed["high"] < 0.8
    assert (fixed["n"], fixed["more"]) == (40, 40) and "more to halve it" in cli(
        "score", "--full"
    ).out
    mark_sample("Ana", 120)
    fixed = score().metrics["accuracy_corrected"]
    assert (fixed.low, fixed.value, fixed.high, fixed.more) == (0.5, 0.5, 0.5, 0)


def test_marks_that_were_not_randomly_assigned_do_not_correct_it(lenient):
    lenient(120, limit=30)
    with marking_by_hand() as hand_marking:
        for answer in hand_marking.answers[::2]:
            hand_marking.save("Ana", answer, truth(answer))
        for answer in hand_marking.assigned("Ben", 20)[1:]:
            hand_marking.save("Ben", answer, truth(answer))
    assert "accuracy_corrected" not in score().metrics
    mark_sample("Ben", 20)
    assert score().metrics["accuracy_corrected"].n == 20
    lenient(120)  # the first 30 items are no random sample of all 120
    assert "accuracy_corrected" not in score().metrics


def test_judges_vote_as_a_panel_and_are_compared(server, cli):
    opinions = {
        "yes": lambda text: True,
        "fair": lambda text: "good" in text,
        "odd": lambda text: text in ("good 1", "bad 2"),
    }
    server.respond = lambda call: says(opinions[call.model](answer_in(call)))
    markscheme.run(essays(8), answers="essays.jsonl", judge="openai/yes")
    markscheme.mark(judge=["openai/fair", "openai/odd"])
    assert score(marker="panel").metrics["accuracy"].value == 5 / 8
    assert score(marker="openai/yes+openai/fair").counts["pending"] == 4
    mark_sample("Ana", 8)
    assert score(marker="openai/yes+openai/fair").metrics["accuracy"].value == 0.5
    mark_sample("Ben", 8)
    found = cli("agreement", "--judge", "openai/odd", "--json").json
    assert (found["n"], found["unit"], found["confusion"]["counts"]) == (
        8,
        "answer",
        [[3, 1], [3, 1]],
    )
    assert (
        found["kappa"]["value"],
        found["mae"]["value"],
        found["alpha"]["value"],
    ) == (0, 0.5, 1)
    assert found["alpha"]["low"] < 1
    pairs = {pair.judge: pair.dimensions[0] for pair in markscheme.agreement().pairs}
    assert (
        pairs["openai/fair"].pearson.value == pytest.approx(1)
        and "no variance" in pairs["openai/yes"].pearson.why
    )
    assert "Cohen's kappa" in cli("agreement").out
    assert "no figure for agreement" not in markscheme.write_report(
        marker="openai/fair"
    ).read_text("utf-8")
    assert cli("agreement", "--judge", "nobody").code == 2


def test_a_panel_leaves_out_a_drawing_that_one_judge_gave_no_verdict_on(server):
    def respond(call):
        if call.model == "patchy" and "Question 2" in call.text:
            return "No comment."
        return verdict([1, 1])

    server.respond = respond
    judges = ["openai/first", "openai/second", "openai/patchy"]
    markscheme.run(drawing_exam(2), answers="drawn", judge=judges)
    panel = score(marker="panel")
    assert (panel.complete, panel.counts["marked"]) == (False, 1)
    assert panel.metrics["strict"].value == 1


def test_scores_are_compared_over_runs(server):
    server.respond = lambda call: says("good" in answer_in(call))
    exam = essays(4)
    for good in range(4):
        answers = jsonl(
            f"m{good}.jsonl",
            [
                {"id": f"q{n + 1}", "reply": "good" if n < good else "bad"}
                for n in range(4)
            ],
        )
        markscheme.run(exam, answers=answers, judge="openai/fair")
    mark_sample("Ana", 16)
    (over_runs,) = markscheme.agreement().pairs[0].over_runs
    assert (over_runs.unit, over_runs.n, over_runs.pearson.value) == (
        "run",
        4,
        pytest.approx(1),
    )


def test_drawings_are_compared_on_each_dimension(server):
    server.respond = lambda call: verdict([1, 1], (2, 2, 2))
    markscheme.run(drawing_exam(6), answers="drawn", judge="openai/yes")
    mark_sample("Ana", 6, lambda answer: PersonInput(points=[0, 1], scales=[2, 1, 0]))
    errors = {
        found.name: (found.n, found.mae.value)
        for found in markscheme.agreement().pairs[0].dimensions
    }
    assert errors == {
        "relaxed": (6, pytest.approx(0.325)), "strict": (6, 1), "semantic": (6, 0.25), "spelling": (6, 0),
        "readability": (6, 1), "logic": (6, 2), "scoring points": (12, 0.5),
    }  # fmt: skip


def test_a_workbook_goes_out_blind_and_comes_back(lenient, cli):
    lenient(2, name="secret-model")
    markscheme.run(
        "essays",
        answers=jsonl(
            "x.jsonl", [{"id": "q1", "reply": "=1+1"}, {"id": "q2", "reply": "\x07"}]
        ),
    )
    markscheme.run(drawing_exam(1), answers="drawn")
    assert (
        cli("export", "--format", "sheet", "--marker", "Ana", "--to", "ana.xlsx").code
        == 0
    )
    book = openpyxl.load_workbook("ana.xlsx")
    head, *lines = book.active.rows
    cells = [
        dict(zip((cell.value for cell in head), line, strict=True)) for line in lines
    ]
    assert [
        row["reply"].data_type for row in cells if row["reply"].value == "=1+1"
    ] == ["s"]
    assert not any(
        "secret" in str(cell.value) or "openai" in str(cell.value)
        for line in lines
        for cell in line
    )
    for row in cells:
        drawn = {
            "point_1": 0,
            "point_2": "Yes",
            "spelling": 2,
            "readability": 2.0,
            "logic": "２",
        }
        for name, value in (
            drawn if row["drawing"].value else {"correct": "n"}
        ).items():
            row[name].value = value
    book.save("ana.xlsx")
    assert cli("import", "ana.xlsx").code == 0
    assert sorted(rows("correct", "relaxed", marker="Ana"), key=str) == [
        (False, None)
    ] * 4 + [(None, 0.825)]
    assert (
        "may hold marks"
        in cli("export", "--format", "sheet", "--marker", "ana", "--to", "ana.xlsx").err
    )


def test_a_csv_keeps_formulas_as_text_and_one_bad_row_stores_nothing(cli):
    markscheme.run(
        essays(2),
        answers=jsonl(
            "x.jsonl", [{"id": "q1", "reply": "=1+1"}, {"id": "q2", "reply": "@x"}]
        ),
    )
    lines = list(
        csv.DictReader(
            cli("export", "--format", "sheet", "--marker", "Ana").out.splitlines()
        )
    )
    assert {line["reply"] for line in lines} == {"'=1+1", "'@x"}
    ended = cli(
        "import",
        write(
            "m.csv",
            f"attempt;marker;correct\n{lines[0]['attempt']};Ana;1\n{lines[1]['attempt']};Ana;maybe",
        ),
    )
    assert (
        ended.code == 2
        and "m.csv, line 3" in ended.err
        and score().counts["marked"] == 0
    )
    assert (
        cli("import", write("m.csv", "id,marker,correct\nq1,Ana,1\nq2,ANA,0")).code == 0
    )
    assert rows("marker", "correct") == [("Ana", True), ("Ana", False)]


@pytest.mark.full
def test_the_two_baselines_score_drawings_on_local_models(cli):
    from tiny_models import save_clip, save_gemma

    save_clip("clip")
    save_gemma("gemma")
    markscheme.run(drawing_exam(4), answers="drawn")
    markscheme.run(essays(1), answers="essays.jsonl")
    assert cli("mark", "--judge", "clip/clip", "--judge", "vqa/gemma").code == 0
    metrics = score(run="exam-drawn").metrics
    for name in ("clip/clip", "vqa/gemma"):
        given = [value for (value,) in rows("score", marker=name, run="exam-drawn")]
        assert all(0 <= value <= 1 for value in given) and metrics[
            name
        ].value == pytest.approx(sum(given) / 4)
    assert metrics["relaxed"].n == 0
    mark_sample(
        "Ana",
        5,
        lambda s: (
            PersonInput(points=[1, s.attempt.item.id < "q3"], scales=[2] * 3)
            if s.attempt.answer.image
            else truth(s)
        ),
    )
    found = markscheme.agreement(judge="vqa/gemma")
    assert (found.n, found.mae.value) == (4, None)
    by_person = dict(rows("id", "relaxed", marker="Ana", run="exam-drawn"))
    by_model = dict(rows("id", "score", marker="vqa/gemma", run="exam-drawn"))
    tau = kendalltau(list(by_person.values()), [by_model[id] for id in by_person])
    assert found.kendall.value == pytest.approx(tau.statistic)


def test_a_settlement_lapses_when_a_mark_changes_and_survives_export(cli):
    for out in ("results", "copy"):
        markscheme.run(
            essays(1, types=[{"id": 1, "correct": True}]),
            answers="essays.jsonl",
            out=out,
        )
    with marking_by_hand() as hand_marking:
        (answer,) = hand_marking.answers
        hand_marking.save("Ana", answer, PersonInput(correct=True))
        hand_marking.save("Ben", answer, PersonInput(type_id=1))
        assert hand_marking.disagreements() == []
        hand_marking.save("Ben", answer, PersonInput(correct=False))
        hand_marking.save("Cy", answer, PersonInput(correct=True), settles=True)
        markscheme.export(format="csv", to="all.csv")
        hand_marking.save("Ana", answer, PersonInput(correct=False))
    assert score().metrics["accuracy"].value == 0
    assert (
        markscheme.import_results("all.csv", out="copy")
        .runs[0]
        .metrics["accuracy"]
        .value
        == 1
    )


def test_an_old_sheet_does_not_revert_a_correction_and_a_gap_is_named(cli):
    markscheme.run(essays(2), answers="essays.jsonl")
    _, last = csv.DictReader(
        cli("export", "--format", "sheet", "--marker", "Ana").out.splitlines()
    )
    said = [
        cli(
            "import",
            write("m.csv", f"attempt,marker,correct\n{last['attempt']},Ana,{mark}"),
        ).err
        for mark in "101"
    ]
    assert (
        "passed over q" in said[0]
        and "replaced" in said[1]
        and "corrected since: line 2" in said[2]
    )
    assert score().metrics["accuracy"].value == 0


def test_a_person_is_not_compared_with_themselves():
    markscheme.run(essays(6), answers="essays.jsonl")
    mark_sample("Ana", 6)
    mark_sample("Ben", 6, lambda answer: PersonInput(correct=not truth(answer).correct))
    assert markscheme.agreement(judge="Ana").kappa.value == -1
