"""Exams whose students are real, from the tables in ../shared/data/students."""

import csv
import shutil

import numpy as np
from conftest import shared_data
from helpers import exam_file, jsonl


def sat12():
    """The keys by item, and the 600 students' rows."""
    folder = shared_data("students")
    with (folder / "keys.csv").open(encoding="utf-8") as file:
        keys = {
            row["item"]: row["key"]
            for row in csv.DictReader(file)
            if row["file"] == "sat12_science.csv"
        }
    with (folder / "sat12_science.csv").open(encoding="utf-8") as file:
        return keys, list(csv.DictReader(file))


def sat12_marks():
    """1 or 0, by student and item."""
    keys, students = sat12()
    return np.array(
        [[row[name] == keys[name] for name in keys] for row in students], int
    )


def sat12_exam(**students):
    """SAT12 with stand-in questions. By default it has the students' responses."""
    keys, _ = sat12()
    items = [
        {"id": name, "labels": list("12345"), "answer": key}
        for name, key in keys.items()
    ]
    given = students or {"responses": "responses.csv", "no_answer": ["8"]}
    path = exam_file(*items, students=given)
    shutil.copy(shared_data("students") / "sat12_science.csv", "exam/responses.csv")
    return path


def sat12_answers(sittings):
    """A file of answers. `sittings` has each candidate's rows of 1 and 0, one a repeat."""
    keys, _ = sat12()
    return jsonl(
        "answers.jsonl",
        [
            {
                "candidate": who,
                "id": name,
                "reply": key if right else str(int(key) % 5 + 1),
            }
            for who, repeats in sittings.items()
            for marks in repeats
            for (name, key), right in zip(keys.items(), marks, strict=True)
        ],
    )
