"""The marking pages neither lose a mark nor invent one."""

import json
from contextlib import ExitStack

import pytest
from helpers import NASTY, drawing_exam, essays, expect, picture, rows, write
from pages import fetch, sign_in

import markscheme


def tally(page, text):
    expect(page.locator("#tally")).to_have_text(text)


def mark_next(app, name, queue="mark", **mark):
    asked = {"name": name, "queue": queue}
    token = json.loads(fetch(app, "/api/mark", asked)[1])["script"]["token"]
    assert fetch(app, "/api/mark", asked | {"token": token, "mark": mark})[0] == 200


@pytest.fixture
def served():
    """Serves a run of so many written answers, or whatever the folder holds."""
    apps = ExitStack()

    def serve(size=0, **how):
        if size:
            markscheme.run(essays(size), answers="essays.jsonl")
        return apps.enter_context(markscheme.serve(port=0, **how))

    with apps:
        yield serve


def test_a_double_click_marks_one_answer(served, visit):
    page = sign_in(visit, f"{served(3).url}mark", "Ana")
    box = page.get_by_role("button", name="yes").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    tally(page, "1 of 3 marked")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.press("n")
    tally(page, "2 of 3 marked")
    assert sorted(rows("correct", marker="Ana"), key=str) == [
        (False,),
        (None,),
        (True,),
    ]


def test_a_refused_mark_is_kept_and_never_called_sent(served, visit):
    page = sign_in(visit, f"{served(1).url}mark", "Ana")

    def with_marks(answer):
        return lambda route: (
            answer(route)
            if "mark" in route.request.post_data_json
            else route.continue_()
        )

    page.route("**/api/mark", with_marks(lambda route: route.abort()))
    page.keyboard.type("cmy note\ny")
    expect(page.get_by_role("status")).to_contain_text("keeps trying")
    refusal = {"status": 400, "json": {"error": "That answer is gone."}}
    address = page.url
    page.goto("about:blank")
    page.route("**/api/mark", with_marks(lambda route: route.fulfill(**refusal)))
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text(
        "is not stored. That answer is gone."
    )
    tally(page, "0 of 1 marked")
    assert "been sent" not in page.get_by_role("status").inner_text()
    page.unroute_all()
    page.reload()
    page.get_by_role("button", name="Send it again").click()
    tally(page, "1 of 1 marked")
    assert rows("correct", "reason", marker="Ana") == [(True, "my note")]


def test_a_tie_is_said_to_wait_and_a_third_person_gets_it(served, visit):
    app = served(1)
    mark_next(app, "Ana", correct=True)
    mark_next(app, "Ben", correct=False)
    assert markscheme.score().runs[0].counts["pending"] == 1
    page = sign_in(visit, f"{app.url}pending", "Ana")
    expect(page.locator("#work")).to_contain_text("tied on them: 1")
    page = sign_in(visit, f"{app.url}pending", "Cy")
    page.keyboard.press("y")
    tally(page, "1 of 1 marked")
    assert markscheme.score().runs[0].complete


def test_the_pending_tally_leaves_out_the_sample(served, visit):
    app = served(5, sample=2)
    for _ in range(2):
        mark_next(app, "Ana", correct=True)
    tally(sign_in(visit, f"{app.url}pending", "Ana"), "0 of 3 marked")


def test_undoing_and_saving_unchanged_keeps_a_settlement(served, visit):
    app = served(1)
    mark_next(app, "Ana", correct=True)
    mark_next(app, "Ben", correct=False)
    mark_next(app, "Cy", "settle", correct=False)
    page = sign_in(visit, f"{app.url}mark", "Ana")
    page.keyboard.press("u")
    tally(page, "0 of 1 marked")
    page.keyboard.press("Enter")
    tally(page, "1 of 1 marked")
    assert rows("correct", marker="settled") == [(False,)]


def test_a_mark_undone_before_a_settlement_is_not_what_it_rests_on(served):
    app = served(1)
    token = json.loads(fetch(app, "/api/mark", {"name": "Ana"})[1])["script"]["token"]

    def send(name, **asked):
        return json.loads(fetch(app, "/api/mark", {"name": name, **asked})[1])

    send("Ana", token=token, mark={"correct": True})
    send("Ana", undo=send("Ana", token=token, mark={"correct": False})["undo"])
    send("Ben", token=token, mark={"correct": False})
    mark_next(app, "Cy", "settle", correct=False)
    send("Ana", token=token, mark={"correct": True})
    assert rows("correct", marker="settled") == [(False,)]


def test_a_reload_keeps_a_half_marked_drawing(served, visit):
    markscheme.run(drawing_exam(1), answers="drawn")
    page = sign_in(visit, f"{served().url}mark", "Ana")
    page.keyboard.type("ynchalf")
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["yes", "no"])
    page.keyboard.type("212")
    tally(page, "1 of 1 marked")
    assert rows("points", "reason", marker="Ana") == [([1, 0], "half")]


def test_a_reload_keeps_the_larger_sample(served, visit):
    page = sign_in(visit, f"{served(30, sample=1).url}mark", "Ana")
    page.keyboard.press("y")
    page.get_by_role("button", name="Mark 25 more").click()
    tally(page, "1 of 26 marked")
    page.reload()
    tally(page, "1 of 26 marked")


def test_question_answer_and_controls_are_in_sight_together(served, visit):
    write("essays/a.png", picture(size=(800, 1200)))
    question = "A passage.\n\n" * 30 + "![](a.png)\n\nWhat follows?"
    reply = (
        f"**Bold** $\\frac{{1}}{{2}}$ ![](http://127.0.0.1:9/a.png) {NASTY}"
        + "\n\nMore." * 60
    )
    markscheme.run(essays(1, question=question), answers={"q1": reply})
    page = visit(f"{served().url}mark")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.get_by_label("Your name").fill("Ana")
    page.keyboard.press("Enter")
    for part in (
        page.get_by_text("What follows?"),
        page.locator(".reply b"),
        page.locator(".reply mfrac"),
        page.get_by_text("It is sound."),
        page.get_by_role("button", name="yes"),
    ):
        expect(part).to_be_in_viewport(ratio=0.9)
    assert page.locator(".reply img").count() == 0 and page.title() != "owned"
    page.get_by_role("button", name="Show as written").click()
    expect(page.locator(".reply")).to_contain_text("**Bold**")


def test_enter_after_the_zoom_saves_and_backspace_picks_no_other_type(served, visit):
    write("essays/a.png", picture())
    types = [
        {"id": 1, "text": "sound", "correct": True},
        {"id": 2, "text": "thin"},
        {"id": 12, "text": "muddled"},
    ]
    markscheme.run(essays(1, types=types, images=["a.png"]), answers="essays.jsonl")
    page = sign_in(visit, f"{served().url}mark", "Ana")
    page.keyboard.press("2")
    page.keyboard.press("Backspace")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    page.keyboard.type("12")
    page.locator(".picture").click()
    page.keyboard.press("Escape")
    expect(page.locator("#zoom")).to_be_hidden()
    page.keyboard.press("Enter")
    tally(page, "1 of 1 marked")
    assert rows("type_id", marker="Ana") == [(12,)]


def test_settling_a_drawing_passes_over_what_is_agreed(served, visit):
    markscheme.run(drawing_exam(1), answers="drawn")
    app = served()
    mark_next(app, "Ana", points=[1, 1], scales=[2, 2, 2])
    mark_next(app, "Ben", points=[0, 1], scales=[2, 2, 0])
    page = sign_in(visit, f"{app.url}settle", "Cy")
    page.keyboard.type("n1\n")
    tally(page, "1 of 1 settled")
    assert rows("points", "spelling", "logic", marker="settled") == [([0, 1], 2, 1)]
