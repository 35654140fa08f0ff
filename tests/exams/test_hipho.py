"""HiPhO, from the release's own files."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import jsonl, mark_reply
from rubrics import decided

import markscheme
from markscheme.exams.catalog import load_exam
from markscheme.marking.methods import worth_of

PUBLISHED = {
    "IPhO_2025": 29.4, "IPhO_2024": 29.3, "APhO_2025": 30, "EuPhO_2025": 29, "EuPhO_2024": 28,
    "NBPhO_2025": 43.5, "NBPhO_2024": 50, "PanPhO_2025": 100, "PanPhO_2024": 98,
    "PanMechanics_2025": 100, "PanMechanics_2024": 100, "F=MA_2025": 25, "F=MA_2024": 25,
}  # fmt: skip


@pytest.fixture(scope="module")
def hipho(hipho_data):
    return load_exam("hipho", hipho_data)


def records(data, paper):
    return [
        each
        for each in json.loads((data / "data" / f"{paper}.json").read_bytes())
        if "id" in each
    ]


def test_the_papers_add_up_to_their_published_marks(hipho):
    assert (len(hipho.items), hipho.info.differs) == (403, False)
    assert {paper.name: paper.out_of for paper in hipho.info.papers} == PUBLISHED | {
        "CPhO_2025": 320
    }


def test_every_figure_and_data_sheet_is_shown(hipho, hipho_data):
    items = {item.id: item for item in hipho.items}
    for paper in hipho.subsets:
        for record in records(hipho_data, paper):
            assert [figure.path for figure in items[record["id"]].figures] == record[
                "image_question"
            ]
    assert [item.id for item in hipho.items if "[figure" in item.text] == [
        "PanPhO_2025_6_10"
    ]
    assert items["IPhO_2025_3_C_3"].text.startswith("General Data Sheet")
    assert not items["IPhO_2024_1_A_1"].text.startswith("None")


@pytest.mark.parametrize("paper", ["F=MA_2024", "F=MA_2025"])
def test_the_key_of_f_ma_earns_gold_with_no_judge(hipho_data, paper):
    answers = jsonl(
        "key.jsonl",
        [
            {"id": each["id"], "reply": each["answer"][0]}
            for each in records(hipho_data, paper)
        ],
    )
    (run,) = markscheme.run(
        "hipho", data=hipho_data, subset=paper, answers=answers
    ).runs
    assert [(each.name, each.marks, each.grade) for each in run.papers] == [
        (paper, 25, "gold")
    ]


def test_ipho_2025_is_sat_and_marked_by_its_steps(hipho_data, server):
    def respond(call):
        if call.model == "sitter":
            return "I apply Newton's second law, and get no further."
        lines = call.schema["properties"].values()
        # Only the first step of each question is credited, where it is met or not.
        return decided(
            call,
            [
                int(n == 0 and "met" in line["properties"])
                for n, line in enumerate(lines)
            ],
        )

    server.respond = respond
    (run,) = markscheme.run(
        "hipho",
        data=hipho_data,
        subset="IPhO_2025",
        model="openai/sitter",
        judge="openai/j",
    ).runs
    first_steps = [each["marking"][0][0] for each in records(hipho_data, "IPhO_2025")]
    expected = sum(
        float(step.split()[1]) for step in first_steps if "artial" not in step
    )
    assert run.complete
    assert run.papers[0].marks == pytest.approx(expected)
    assert (run.papers[0].grade, len(server.calls)) == (
        "bronze" if expected >= 7.2 else None,
        78,
    )


@pytest.mark.parametrize(
    ("item_id", "reply", "marks"),
    [
        (
            "IPhO_2025_1_A_1",
            r"\boxed{v = \frac{e}{\sqrt{4\pi\varepsilon_0 m_e r}}}",
            0.2,
        ),
        ("IPhO_2025_1_A_1", r"\boxed{v = \frac{e^2}{4\pi\varepsilon_0 m_e r}}", None),
        ("PanPhO_2025_2_2", r"\boxed{2.61\times10^{-17}\ \mathrm{N}}", "all"),
        ("PanPhO_2025_2_2", r"\boxed{2.61\times10^{-18}\ \mathrm{N}}", 0),
        (
            "PanPhO_2025_2_2",
            r"\boxed{[2.60 \times 10^{-17}, 2.64 \times 10^{-17}]}",
            "all",
        ),
        ("IPhO_2025_1_D_1", r"\boxed{\eta = r/G} \boxed{\gamma = 2}", None),
        ("APhO_2025_2_A_1", r"\boxed{\gamma = \frac{Q}{2m}}", None),
        ("APhO_2025_2_A_1", r"\boxed{\frac{Q}{2M}}", "all"),
        ("PanMechanics_2024_2", "答案：B", 2),
    ],
)
def test_final_answers_by_the_key(hipho, item_id, reply, marks):
    (item,) = [each for each in hipho.items if each.id == item_id]
    _, mark = mark_reply(item, reply)
    if marks is None:
        assert mark is None
    else:
        assert not mark.doubt
        assert worth_of(item, mark).earned == (item.marks if marks == "all" else marks)


def test_check_lists_steps_that_do_not_add_up(hipho_data):
    assert [
        each.kind for each in markscheme.check("hipho", data=hipho_data).problems
    ] == ["figure_absent"]
    paper = (
        Path(shutil.copytree(hipho_data, "copy", copy_function=shutil.copyfile))
        / "data/IPhO_2025.json"
    )
    paper.write_text(
        paper.read_text("utf-8").replace("Award 0.1 pt", "Award 0.3 pt", 1), "utf-8"
    )
    found = markscheme.check("hipho", data="copy")
    (problem,) = [each for each in found.problems if each.kind == "marks_sum"]
    assert (problem.id, found.differs) == ("IPhO_2025_1_A_1", True)
    assert "add up to 0.4 (0.3 + 0.1)" in problem.message
