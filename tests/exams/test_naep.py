import pytest
from conftest import shared_data

import markscheme


def test_the_items_have_shares_and_give_no_standing(server):
    data = shared_data("naep")
    check = markscheme.check("naep", data=data)
    assert (len(check.items), check.differs, check.usable) == (204 + 93, False, True)
    first = check.items[0]
    assert (first.id, first.key, first.student_correct_rate) == (
        "NAEP-H110201",
        "A",
        0.47,
    )
    server.respond = lambda call: "Answer: B"
    sat = {"subset": "history", "limit": 12}
    (run,) = markscheme.run("naep", data=data, model="openai/m", **sat).runs
    assert "percentile" not in run.metrics | run.by["subject"]["history"].metrics
    assert any("several years and grades" in each for each in run.warnings)
    (entry,) = markscheme.compare().exams[0].entries
    error = entry.against_students.errors[0]
    assert (error.id, error.students) == ("NAEP-H110201", pytest.approx(0.21))


def test_the_corrected_edition_leaves_out_alt_texts_that_tell():
    for as_released, absent in ((True, 0), (False, 4)):
        check = markscheme.check(
            "naep", data=shared_data("naep"), as_released=as_released
        )
        assert sum(item.images_absent for item in check.items) == absent
