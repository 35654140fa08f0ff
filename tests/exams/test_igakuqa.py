import shutil
from pathlib import Path

import pytest
from conftest import shared_data
from helpers import jsonl, mark_reply, rows

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.marking.prompts import candidate_request


@pytest.fixture(scope="module")
def data():
    return shared_data("igakuqa")


@pytest.fixture(scope="module")
def items(data):
    return {item.id: item for item in load_exam("igakuqa", data).items}


def results(scores):
    return {run.candidate.removeprefix("imported/"): run for run in scores.runs}


def test_the_release_is_whole_and_pinned(data):
    check = markscheme.check("igakuqa", data=data)
    assert (len(check.items), check.differs, check.usable) == (2000, False, True)
    assert sum(item.images_absent for item in check.items) == 529
    assert sum(item.format == "slots" for item in check.items) == 298
    assert sum(len(paper.prohibited) for paper in check.papers) == 135
    assert "correction_missed" not in {problem.kind for problem in check.problems}
    ids = {item.id for item in check.items}
    assert all(ids.issuperset(each.items) for each in check.corrections)
    assert len(load_exam("igakuqa", data).subsets["text-only"]) == 2000 - 529


def test_2022_as_released_is_what_exact_matching_gives(data, cli):
    ended = cli("import", "igakuqa", "--data", data, "--subset", 2022, "--as-released")
    assert ended.code == 0
    found = {}
    for name, run in results(markscheme.score()).items():
        (paper,) = run.papers
        required, general = paper.parts["required"], paper.parts["general"]
        assert (required.out_of, general.out_of) == (197, 297)
        found[name] = (required.marks, general.marks, paper.prohibited, paper.passed)
    assert (
        found.items()
        >= {
            "gpt3": (106, 111, 6, False),
            "chatgpt": (124, 163, 2, False),
            "gpt4": (164, 228, 1, True),
            "student-majority": (195, 287, 0, True),
        }.items()
    )
    assert "worth 0 even if right. Leave out --as-released" in ended.err


def test_corrected_gpt4_gains_five_items_and_keeps_its_doubts(data):
    path = data / "baseline_results" / "2022"
    markscheme.import_results(path, as_released=True)
    run = results(markscheme.import_results(path))["gpt4"]
    assert run.name == "igakuqa-2022-gpt4"
    before = dict(rows("id", "correct", run="igakuqa-2022-gpt4-as-released"))
    after = dict(rows("id", "correct", run=run.name))
    changed = {name for name in after if after[name] != before[name]}
    assert changed == {"116A13", "116A72", "116F34", "116B50", "116F74"}
    (paper,) = run.papers
    assert (paper.parts["required"].least, paper.parts["general"].least) == (165, 232)
    assert (paper.so_far, paper.prohibited, paper.passed) == (165 + 232, 1, True)
    # It declines 116E38, which is worth 3, and then guesses rightly.
    assert ("116E38", True) in rows("id", "doubtful", run=run.name)
    assert paper.parts["required"].most == 168


def test_the_comparison_with_students_leaves_out_absent_images(data, items):
    scores = markscheme.import_results("igakuqa", data=data, subset="2022")
    run = results(scores)["gpt4"]
    compared = [
        (items[name].student_correct_rate, correct)
        for name, correct in rows("id", "correct", run=run.name)
        if not items[name].images_absent and items[name].student_correct_rate
    ]
    rates, marks = zip(*compared, strict=True)
    assert run.metrics["student_accuracy"].n == len(compared) == 298
    assert run.metrics["student_accuracy"].value == pytest.approx(sum(rates) / 298)
    assert run.metrics["compared_accuracy"].value == pytest.approx(sum(marks) / 298)
    assert run.metrics["accuracy"].n == 400
    cells = [run, *run.by["subject"].values(), *run.by["paper"].values()]
    assert not any("percentile" in cell.metrics for cell in cells)
    assert any(
        "licensing exam" in each and "students.totals" in each for each in run.warnings
    )
    assert any("leave the patient's case out" in each for each in run.warnings)
    (entry,) = markscheme.compare(run=run.name).exams[0].entries
    found = entry.against_students
    assert found.correlation.n == 298
    assert not any(items[error.id].images_absent for error in found.errors)
    page = markscheme.write_report(run=run.name).read_text("utf-8")
    assert "on the 298 of its 400 items that can be compared" in page


def test_the_years_with_unverified_pass_marks_get_no_verdict(data, items):
    def keys(paper):
        for item in items.values():
            if item.paper == paper:
                key = item.scheme.key
                reply = ",".join(key) if item.format == "slots" else key
                yield {
                    "id": item.id,
                    "reply": key[0] if item.format == "choice" else reply,
                }

    answers = jsonl("answers.jsonl", [*keys("2019"), *keys("2020")])
    only = {"paper": ["2019", "2020"]}
    (run,) = markscheme.run("igakuqa", data=data, answers=answers, only=only).runs
    assert [paper.passed for paper in run.papers] == [None, True]
    assert all(paper.marks == paper.out_of for paper in run.papers)


@pytest.mark.parametrize(
    ("name", "reply", "correct"),
    [
        ("116B50", "答え：2.1", True),
        ("116B50", "答え：2.1g/日", True),
        ("116B50", "答え：①2 ②1", True),
        ("116F74", "0.4", True),
        ("116F74", "4", False),
        ("114F75", "解答：1,130 kcal", True),
        ("114F75", "解答：1,①1②3③0 kcal", True),
        ("114C75", "答え：10", True),
        ("112C66", "解答: ①26torr", True),
        ("113F84", "7.2", True),
        ("112B30", "a", True),
        ("112B30", "d", True),
        ("112B30", "b", False),
        ("116A71", "", True),
        ("116A13", "答え：e、b", True),
        ("116A13", "答え：b", False),
    ],
)
def test_replies_get_sure_marks(items, name, reply, correct):
    _, mark = mark_reply(items[name], reply)
    assert (mark.correct, mark.doubt) == (correct, None)


@pytest.mark.parametrize(
    ("name", "reply"), [("116B50", "答え：21"), ("114F75", "130"), ("114C75", "100")]
)
def test_the_bare_digits_of_the_boxes_are_wrong_but_doubtful(items, name, reply):
    _, mark = mark_reply(items[name], reply)
    assert (mark.correct, mark.doubt) == (False, "meaning")


def test_a_question_about_this_patient_gets_the_patient(data, items):
    released = {item.id: item for item in load_exam("igakuqa", data, True).items}
    assert "82歳の女性" not in released["116C62"].text
    text = items["116C62"].text
    assert text.count("82歳の女性") == text.count("［答える問い］") == 1
    assert text.endswith(released["116C62"].text)
    assert items["116C60"].group == items["116C62"].group != items["116C63"].group
    assert "［図は省略］" in str(candidate_request(items["116A20"], 0).parts)


def test_one_block_is_imported_as_that_block(data):
    file = data / "baseline_results" / "2022" / "116-B_gpt4.jsonl"
    (run,) = markscheme.import_results(file).runs
    assert (run.items, run.complete, run.papers[0].passed) == (50, True, None)


def test_a_copy_without_a_block_is_refused(data, cli):
    shutil.copytree(data / "data" / "2022", "copy/data/2022")
    Path("copy/data/2022/116-C.jsonl").unlink()
    ended = cli("check", "igakuqa", "--data", "copy")
    assert (ended.code, "116-C.jsonl" in ended.err) == (2, True)


def test_a_benchmark_without_published_replies_says_so(cli):
    ended = cli("import", "gakucho")
    assert (ended.code, "no replies to import" in ended.err) == (2, True)
