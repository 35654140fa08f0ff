"""The same work as Inspect tasks. Images are prepared off its event loop."""

import base64
import csv
import json
from pathlib import Path

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, get_model
from inspect_ai.scorer import Score, choice, mean, scorer
from inspect_ai.solver import multiple_choice
from workload import pairs, with_pillow


@scorer(metrics=[mean()])
def judged():
    async def score(state, target):
        content = [ContentText(text=state.input_text)]
        for path in state.metadata["images"]:
            encoded = base64.b64encode(
                await anyio.to_thread.run_sync(with_pillow, path)
            ).decode()
            content.append(
                ContentImage(image=f"data:image/jpeg;base64,{encoded}", detail="high")
            )
        verdict = json.loads(
            (await get_model().generate([ChatMessageUser(content=content)])).completion
        )
        return Score(
            value=float(all(answer["answer"] for answer in verdict["answers"]))
        )

    return score


@task
def drawings(folder):
    samples = [
        Sample(
            f"{record['prompt']}\n{[p['question'] for p in record['scoring_points']]}",
            id=record["id"],
            metadata={"images": list(map(str, paths))},
        )
        for record, *paths in pairs(Path(folder))
    ]
    return Task(dataset=samples, solver=[], scorer=judged())


@task
def choices(folder):
    samples = []
    with Path(folder, "exam.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            options = [row[label] for label in "ABCD"]
            samples.append(
                Sample(row["question"], options, row["answer"], id=row["id"])
            )
    return Task(dataset=samples, solver=multiple_choice(cot=True), scorer=choice())
