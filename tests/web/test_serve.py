"""The web app, over real sockets and in a real browser."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from doubts import JUDGE, LYON, capitals, overrule, refer, sit
from helpers import (
    NASTY,
    drawing_exam,
    essays,
    expect,
    jsonl,
    picture,
    rows,
    says,
    write,
)
from pages import fetch, sign_in

import markscheme

TYPES = [
    {"id": 1, "text": "sound", "correct": True},
    {"id": 12, "text": "muddled"},
    {"id": 99, "role": "other"},
]


def mark_one(page, drawing, written):
    drawn = page.locator(".desk.drawn").count()
    page.keyboard.type(drawing if drawn else written)


def test_two_people_mark_both_kinds_by_keyboard_across_a_restart(visit, start):
    markscheme.run(essays(2, types=TYPES), answers="essays.jsonl")
    markscheme.run(drawing_exam(2), answers="drawn")
    first = start("serve", "--port", 0)
    address = first.stdout.readline().strip()
    keys = {"Ana": ("yy222", "1\n"), "Ben": ("yn210", "12\n")}
    pages = {name: sign_in(visit, f"{address}mark", name) for name in keys}
    for done in range(1, 5):
        if done == 3:
            first.kill()
            first.wait()
        for name, page in pages.items():
            mark_one(page, *keys[name])
        if done == 3:
            expect(pages["Ana"].get_by_role("status")).to_contain_text("keeps trying")
            pages["Ben"].goto(
                "about:blank"
            )  # he gives up waiting, and comes back later
            start("serve", "--port", urlsplit(address).port).stdout.readline()
            pages["Ben"].goto(f"{address}mark")
        for page in pages.values():
            expect(page.locator("#tally")).to_have_text(
                f"{done} of 4 marked", timeout=30_000
            )
    assert sorted(rows("marker", "type_id", "points", "logic"), key=str) == sorted(
        [
            ("Ana", 1, None, None),
            ("Ana", None, [1, 1], 2),
            ("Ben", 12, None, None),
            ("Ben", None, [1, 0], 0),
        ]
        * 2,
        key=str,
    )

    page = pages["Ana"]
    page.keyboard.press("u")
    expect(page.locator("#tally")).to_have_text("3 of 4 marked")
    page.keyboard.press("Enter")
    expect(page.locator("#tally")).to_have_text("4 of 4 marked")
    page.goto(f"{address}settle")
    for done in range(4):
        expect(page.locator("#tally")).to_have_text(f"{done} of 4 settled")
        expect(page.locator(".pin").first).to_be_visible()
        mark_one(page, "y11\n", "99\n")
    expect(page.locator("#tally")).to_have_text("4 of 4 settled")
    assert [(run.judge, run.complete) for run in markscheme.score().runs] == [
        ("people", True)
    ] * 2
    assert set(rows("type_id", "relaxed", marker="people")) == {(99, None), (None, 0.9)}


def test_replies_stay_text_pictures_zoom_and_the_report_is_served(visit):
    markscheme.run(
        essays(1, question=NASTY),
        answers=jsonl("a.jsonl", [{"id": "q1", "reply": NASTY}]),
    )
    markscheme.run(drawing_exam(1), answers="drawn")
    with markscheme.serve(port=0, run="essays-a") as app:
        page = sign_in(visit, f"{app.url}pending", "<b>Ana")
        expect(page.locator(".reply")).to_have_text(NASTY)
        page.keyboard.type("cmy note\nn")
        expect(page.locator("#tally")).to_have_text("1 of 1 marked")
        assert page.title() != "owned" and rows(
            "correct", "reason", marker="<b>Ana"
        ) == [(False, "my note")]
    with markscheme.serve(port=0, run="exam-drawn") as app:
        page = sign_in(visit, f"{app.url}mark", "Ana")
        page.keyboard.type("zz")
        expect(page.locator("#zoom img")).to_have_attribute("alt", "Reference")
        page.goto(app.url)
        page.locator(".item summary").click()
        expect(page.get_by_alt_text("Drawing")).to_have_js_property("naturalWidth", 40)


def test_doubtful_marks_are_settled_changed_and_taken_back_by_keyboard(visit):
    sit(capitals(2), LYON, f"{NASTY}\n{LYON}")
    sit(capitals(2), "Answer: Paris", LYON, name="b")
    refer(q1=True)

    def press(keys, done):
        page.keyboard.type(keys)
        expect(page.locator("#tally")).to_have_text(f"{done} of 3 checked")

    with markscheme.serve(port=0) as app:
        page = sign_in(visit, f"{app.url}doubtful", "Ana")
        expect(page.locator(".reply")).to_have_text(f"{NASTY}\n{LYON}")
        expect(page.locator(".desk")).to_contain_text("Accepted answersParis")
        expect(page.locator(".words")).to_contain_text("means the same")
        press("ca twin town\ny", 1)
        press("n", 2)
        expect(page.locator(".words")).to_contain_text(f"{JUDGE}✓ rightSo I find.")
        press("n", 3)
        assert [run.doubtful for run in markscheme.score().runs] == [0, 0]
        press("u", 2)
        page.keyboard.press("ArrowLeft")
        expect(page.locator("[aria-pressed=true]")).to_have_text("no")
        press("x", 1)
        assert page.title() != "owned"
    by_ana = [row for row in rows("by", "run", "correct", "reason") if row[0]]
    assert by_ana == [("Ana", "a", True, "a twin town")]


def test_the_report_shows_doubts_and_leads_to_overruling_a_sure_mark(visit):
    sit(capitals(3), LYON, LYON, "Answer: Paris", name="a & b#")
    refer(q2=True)
    overrule("q3", True, "Ben")
    with markscheme.serve(port=0) as app:
        page = sign_in(visit, f"{app.url}doubtful", "Ana")
        page.goto(app.url)
        expect(page.locator(".leaderboard")).to_contain_text("66.7 to 100.0")
        items = page.locator(".item")
        for number, said in enumerate(
            ("doubtful The key is not sure", f"Settled by {JUDGE}", "Confirmed by Ben")
        ):
            items.nth(number).locator("> summary").click()
            expect(items.nth(number)).to_contain_text(said)
        items.nth(2).get_by_role("link", name="Change this mark").click()
        expect(page.locator(".words")).to_contain_text("✓ right sure")
        page.keyboard.press("n")
        expect(page.locator("[aria-pressed=true]")).to_have_text("no")

        page.goto(f"{app.url}settle")
        expect(page.locator(".desk")).to_contain_text("Accepted answersParis")
        page.keyboard.type("n\n")
        expect(page.locator("#tally")).to_have_text("1 of 1 settled")
        page.goto(app.url)
        page.get_by_label("Result").select_option("doubtful")
        expect(items.locator("> summary > b")).to_have_text(["q1"])
    assert rows("id", "marker", "correct")[-1] == ("q3", "settled", False)


def test_only_the_keys_marks_can_be_overruled():
    markscheme.run(essays(1), answers="essays.jsonl", name="essays")
    sit(capitals(1), LYON)
    with markscheme.serve(port=0) as app:

        def status(run, **mark):
            asked = {"name": "Ana", "attempt": {"run": run, "id": "q1"}, "mark": mark}
            return fetch(app, "/api/doubtful", asked)[0]

        assert status("essays", correct=True) == 400
        assert status("a") == 400
        assert status("a", correct=True) == 200
    assert rows("marker") == [(None,), ("key",), ("Ana",)]


def test_a_marker_is_blind_and_bad_marks_are_refused(server):
    server.respond = lambda call: says(True).replace("Read.", "the judge's view")
    markscheme.run(
        essays(1), answers="essays.jsonl", judge="openai/arbiter", name="secret-model"
    )
    with markscheme.serve(port=0) as app:
        token = json.loads(fetch(app, "/api/mark", {"name": "Ben"})[1])["script"][
            "token"
        ]
        fetch(
            app,
            "/api/mark",
            {
                "name": "Ben",
                "token": token,
                "mark": {"correct": True, "note": "Ben's view"},
            },
        )
        shown = fetch(app, "/api/mark", {"name": "Ana"})[1].decode()
        assert "good 1" in shown and not any(
            word in shown for word in ("secret", "arbiter", "view", "essays")
        )
        for change in (
            {"name": "key"},
            {"name": " "},
            {"token": "x"},
            {"mark": {}},
            {"mark": {"type_id": 3}},
            {"mark": 1},
        ):
            assert (
                fetch(
                    app,
                    "/api/mark",
                    {"name": "Ana", "token": token, "mark": {"correct": True}} | change,
                )[0]
                == 400
            )
    assert {marker for (marker,) in rows("marker")} == {"openai/arbiter", "Ben"}


def test_foreign_requests_and_other_files_are_refused():
    markscheme.run(drawing_exam(1), answers="drawn")
    link = Path("results/images/aa") / f"{'a' * 64}.png"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(write("private.png", picture()).resolve())
    with markscheme.serve(port=0) as app:
        assert app.url.startswith("http://127.0.0.1:") and fetch(app, "/mark")[0] == 200
        for host in (
            "evil.example",
            "localhost.evil.example",
            "evil.example@localhost",
            "[",
        ):
            assert fetch(app, "/", Host=host)[0] == 403
        for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
            assert fetch(app, "/api/mark", {"name": "Ana"}, Origin=origin)[0] == 403
        assert (
            fetch(app, "/api/mark", {"name": "Ana"}, **{"Content-Type": "text/plain"})[
                0
            ]
            == 415
        )
        for path in (
            "/results.sqlite",
            "/static/../server.py",
            "/picture/0/..%2f..%2fprivate.png",
            f"/picture/0/{link.name}",
        ):
            assert fetch(app, path)[0] == 404
        with pytest.raises(markscheme.InputError, match="another --port"):
            markscheme.serve(port=urlsplit(app.url).port)


def test_any_other_address_needs_the_token():
    markscheme.run(essays(1), answers="essays.jsonl")
    with markscheme.serve(host="0.0.0.0", port=0) as app:
        assert [
            fetch(app, path)[0] for path in ("/", "/static/app.css", "/?token=wrong")
        ] == [401] * 3
        assert fetch(app, "/api/mark", {"name": "Ana"})[0] == 401
        status, _, headers = fetch(app, f"/mark?{urlsplit(app.url).query}")
        assert (status, headers["location"]) == (303, "/mark")
        assert (
            fetch(
                app,
                "/api/mark",
                {"name": "Ana"},
                Cookie=headers["set-cookie"].partition(";")[0],
            )[0]
            == 200
        )
