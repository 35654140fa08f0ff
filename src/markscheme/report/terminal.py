"""Tables for the terminal. Names and replies are always shown as text, never as markup."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from markscheme.errors import InputError, count, some
from markscheme.exams.catalog import Listing
from markscheme.exams.check import Check
from markscheme.marking.methods.scoring_points import SCALES as _SCALES
from markscheme.schema.results import Built, Cell, Metric, Needed, RunScore, dollars

SCALES = [scale.name for scale in _SCALES]

LABELS = {
    "accuracy": "accuracy",
    "accuracy_macro": "accuracy, mean of subjects",
    "student_accuracy": "students, same items",
    "exact_match": "exact match",
    "char_f1": "character F1",
    "strict": "strict",
    "relaxed": "relaxed",
    "strict_macro": "strict, mean of subjects",
    "relaxed_macro": "relaxed, mean of subjects",
    "semantic": "semantic",
    "spelling": "spelling (0 to 2)",
    "readability": "readability (0 to 2)",
    "logic": "logic (0 to 2)",
}
STANDING_HEADERS = ("subject", "items", "% of students below", "band", "% tied")
STANDING_NOTE = "Standing is estimated from item rates, by a one-parameter logistic model with normal ability."
CORRECTED_NOTE = "An estimate of the score that people would have given these same answers, from their random sample."
_HEADLINES = ("accuracy", "strict", "relaxed")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def say(text: str = "", style: str = "") -> None:
    Console(soft_wrap=True).print(Text(printable(text), style))


def table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, note: str = ""
) -> None:
    """The first `left` columns hold words, and the rest figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        grid.add_column(
            Text(printable(header)),
            justify="left" if index < left else "right",
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=160)).print(grid)
    say(note and f"{note}\n", "dim")


def number(name: str, value: float | None) -> str:
    return (
        "-"
        if value is None
        else f"{value:.2f}"
        if name in SCALES
        else f"{value * 100:.1f}"
    )


def span(name: str, low: float | None, high: float | None) -> str:
    return "" if low is None else f"{number(name, low)} to {number(name, high)}"


def with_interval(name: str, metric: Metric) -> str:
    return number(name, metric.value) + (
        f" ({span(name, metric.low, metric.high)})" if metric.n else ""
    )


def _agent(spec: str, options: dict[str, object]) -> str:
    return spec + (
        f" ({', '.join(f'{name}={value}' for name, value in options.items())})"
        if options
        else ""
    )


def _heading(run: RunScore) -> None:
    say(run.name + ("" if run.complete else "  INCOMPLETE"), "bold")
    notes = [
        f"{run.edition} edition",
        f"{run.items:,} of {count(run.exam_items, 'item')}",
    ]
    notes += [f"subset {run.subset}"] * bool(run.subset) + ["no images"] * (
        not run.images
    )
    say(
        f"exam       {run.exam}: {', '.join(notes + ['copy differs from the release'] * run.differs)}"
    )
    say(
        f"candidate  {_agent(run.candidate, run.candidate_options)}"
        + ": drawn by code" * run.drawn_by_code
    )
    if run.judge:
        how = (
            f": {run.judge_mode} mode, {run.judge_prompt} prompt"
            if run.judge_prompt
            else ""
        )
        say(f"marked by  {_agent(run.judge, run.judge_options)}{how}")
    if run.students:
        say(f"students   {run.students}")
    say(
        "attempts   " + ", ".join(f"{n:,} {status}" for status, n in run.counts.items())
    )
    say(
        "outcomes   "
        + ", ".join(f"{n:,} {outcome}" for outcome, n in run.outcomes.items())
    )
    for role, spend in run.usage.items():
        if spend.calls:
            say(f"spent on   {role}: {spend}")
    say()


def _breakdown(run: RunScore, field: str, cells: dict[str, Cell]) -> None:
    names = [name for name in _HEADLINES if name in run.metrics]
    extra = [name for name in ("student_accuracy",) if name in run.metrics]
    table(
        [
            field.replace("_", " "),
            *(f"{name} % (95%)" for name in names),
            *["students %"] * len(extra),
            "marked",
        ],
        (
            [
                value,
                *(with_interval(name, cell.metrics[name]) for name in names),
                *(number(name, cell.metrics[name].value) for name in extra),
                f"{cell.counts['marked']} of {sum(cell.counts.values())}",
            ]
            for value, cell in cells.items()
        ),
    )


def standing_rows(run: RunScore) -> list[list[str]]:
    papers = {name: cell.metrics for name, cell in run.by["subject"].items()} or {
        "all": run.metrics
    }
    return [
        [
            name,
            str(m.n),
            f"{m.value:.0f}",
            f"{m.low:.0f} to {m.high:.0f}",
            f"{m.ties:.0f}",
        ]
        for name, metrics in papers.items()
        if (m := metrics.get("percentile"))
    ]


def _standing(run: RunScore) -> None:
    if rows := standing_rows(run):
        table(STANDING_HEADERS, rows, note=STANDING_NOTE)


def _corrected(run: RunScore) -> None:
    fixed = {
        name.removesuffix("_corrected"): metric
        for name, metric in run.metrics.items()
        if metric.more is not None
    }
    if fixed:
        rows = (
            [name, with_interval(name, m), str(m.n), str(m.more)]
            for name, m in fixed.items()
        )
        table(
            ["corrected by people", "% (95%)", "random marks", "more to halve it"],
            rows,
            note=CORRECTED_NOTE,
        )


def show_scores(runs: Sequence[RunScore], by: Sequence[str] = ()) -> None:
    known = list(dict.fromkeys(field for run in runs for field in run.by))
    for field in by:
        if not any(name.startswith(field) or field == "all" for name in known):
            raise InputError(
                f"--by {field}: these runs can be broken down by {some(known, 10)}, or all."
            )
    for run in runs:
        _heading(run)
        shown = [(name, run.metrics[name]) for name in LABELS if name in run.metrics]
        shown += [(name, metric) for name, metric in run.metrics.items() if "/" in name]
        shown = [
            (name, metric)
            for name, metric in shown
            if metric.n or metric.least is not None
        ]
        table(
            [
                "",
                "score",
                "95% interval",
                "items",
                *["could end at"] * (not run.complete),
            ],
            (
                [
                    LABELS.get(name, name),
                    number(name, metric.value)
                    + ("%" if metric.n and name not in SCALES else " "),
                    span(name, metric.low, metric.high),
                    str(metric.n),
                    *[span(name, metric.least, metric.most)] * (not run.complete),
                ]
                for name, metric in shown
                if len(run.by["subject"]) > 1 or not name.endswith("_macro")
            ),
        )
        _corrected(run)
        _standing(run)
        for field, cells in run.by.items():
            usual = len(cells) > 1 and not field.startswith("taxonomy")
            if cells and (
                any(field.startswith(given) or given == "all" for given in by)
                if by
                else usual
            ):
                _breakdown(run, field, cells)


def show_needed(needed: Sequence[Needed], total: Needed) -> None:
    def cost(need: Needed) -> str:
        return (
            "unknown"
            if need.low is None or need.high is None
            else f"{dollars(need.low)} to {dollars(need.high)}"
        )

    table(
        ["run", "role", "model", "calls", "cost"],
        ([n.run, n.role, n.model, f"{n.calls:,}", cost(n)] for n in needed),
        left=3,
    )
    say(
        f"Still needed: {count(total.calls, 'call')}, cost {cost(total)}. Nothing was called."
    )
    if total.calls:
        mend = (
            "Give prices as the options price_input and price_output."
            if total.low is None
            else ""
        )
        say(
            mend
            or "The high figure has every reply run to max_tokens, or to 16,384 tokens where that is not set."
        )


def show_exams(listings: Sequence[Listing]) -> None:
    rows = (
        [
            e.name,
            e.title,
            e.source,
            "ready" if e.available else "downloads on first use",
        ]
        for e in listings
    )
    table(["exam", "what it is", "from", ""], rows, left=4)
    say(
        "An exam of your own is a folder with exam.yaml, or a CSV or xlsx sheet: give its path."
    )


def show_built(built: Built, reviewable: bool) -> None:
    say(
        f"{built.folder}: {count(built.items, 'item')}, {built.keyed} with a key, {count(built.drafts, 'draft')}",
        "bold",
    )
    flagged: dict[str, dict[str, None]] = {}
    for name, flags in built.flags.items():
        for flag in flags:
            flagged.setdefault(re.split(r"[.:] ", flag)[0].rstrip("."), {})[name] = None
    for flag, names in flagged.items():
        say(f"Flagged ({some(list(names))}): {flag}.")
    for note in built.notes:
        say(note)
    if built.kept:
        say(
            f"Left as a person made them, though this build differs: {some(built.kept, 20)}."
        )
    if built.coverage:
        say()
        covered = sum(map(bool, built.coverage.values()))
        rows = ([path, str(items)] for path, items in sorted(built.coverage.items()))
        table(
            ["topic", "items"],
            rows,
            note=f"{covered} of {count(len(built.coverage), 'topic')} have an item.",
        )
    if built.drafts and reviewable:
        say(f"Review the drafts with: markscheme serve {built.folder}")


def show_check(check: Check) -> None:
    say(
        f"{check.title or check.exam} ({check.edition} edition, {count(len(check.items), 'item')})",
        "bold",
    )
    if check.judge_prompt:
        say(f"Drawings are judged with the {check.judge_prompt} prompt.")

    def key(given: object) -> str:
        parts = (
            [f"{k}: {v}" for k, v in given.items()]
            if isinstance(given, dict)
            else given
        )
        text = " ".join(
            (", ".join(parts) if isinstance(parts, list) else str(parts or "")).split()
        )
        return text if len(text) <= 24 else text[:23] + "…"

    table(
        ["id", "format", "key", "images", "students %"],
        (
            [
                i.id,
                i.format + (f" ({i.kind})" if i.kind else "") + ", draft" * i.draft,
                key(i.key),
                str(len(i.images)),
                number("", i.student_correct_rate),
            ]
            for i in check.items
        ),
        left=3,
    )
    if check.student_means:
        means = ", ".join(
            f"{subject} {number('', mean)}"
            for subject, mean in check.student_means.items()
        )
        say(f"Mean correct rate of {check.students.label}: {means}\n")
    if check.corrections:
        say(count(len(check.corrections), "correction"), "bold")
        for fix in check.corrections:
            say(
                f"{some(fix.items, 4)}: {fix.problem}\n  Fix: {fix.fix}\n  Evidence: {fix.evidence}"
            )
        say()
    say(count(len(check.problems), "problem"), "bold")
    for problem in check.problems:
        say(
            problem.message
            if problem.blocking or not problem.id
            else f"{problem.id}: {problem.message}"
        )
