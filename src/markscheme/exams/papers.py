"""An exam's papers: which items they hold, and the rules for their results."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from markscheme.errors import InputError, count, some, suggest
from markscheme.exams.fields import ExamFields, PaperFields
from markscheme.exams.paper_rules import ItemRules
from markscheme.exams.scales import build_scale
from markscheme.exams.validation import Placer, Steps
from markscheme.schema.exam import Exam, Item, Problem, even_worth
from markscheme.schema.papers import (
    Grade,
    Paper,
    Part,
    marks_text,
    sum_marks,
)

_RULES = set(PaperFields.model_fields)


def build_papers(
    fields: ExamFields,
    exam_name: str,
    items: Sequence[Item],
    item_rules: ItemRules,
    root: Path,
    place: Placer,
) -> tuple[Paper, ...]:
    """The papers that the items name, or else the whole exam as one paper.

    An exam that says nothing of marks, parts or grades has none.
    """
    by_paper: dict[str, list[Item]] = {name: [] for name in fields.papers}
    for item in items:
        if item.paper:
            by_paper.setdefault(item.paper, []).append(item)
    own_rules = sorted(fields.model_fields_set & _RULES)
    if own_rules and (fields.papers or len(by_paper) > 1):
        raise InputError(
            f"{place((own_rules[0],))}: the exam has papers, so it is not plain which "
            f"'{own_rules[0]}' is of. Move it under that paper's name in 'papers'."
        )

    if not by_paper:
        has_parts = any(item.part for item in items)
        has_rules = own_rules or item_rules
        if not items or not (has_rules or has_parts or even_worth(items) != 1):
            return ()
        builder = _PaperBuilder(fields, (), place)
        paper = builder.build(exam_name, items, item_rules, root)
        return (paper.model_copy(update={"is_whole_exam": True}),)
    papers = []
    for name, members in by_paper.items():
        builder = _PaperBuilder(fields, (), place)
        if name in fields.papers:
            builder = _PaperBuilder(fields.papers[name], ("papers", name), place)
        papers.append(builder.build(name, members, item_rules, root))
    return tuple(papers)


class _PaperBuilder:
    """Makes one paper from its rules. `steps` is the way to them in the exam's file."""

    def __init__(self, rules: PaperFields, steps: Steps, place: Placer) -> None:
        self._rules = rules
        self._steps = steps
        self._place = place

    def _where(self, field: str) -> str:
        return f"{self._place((*self._steps, field))}: {field}"

    def build(
        self, name: str, items: Sequence[Item], item_rules: ItemRules, root: Path
    ) -> Paper:
        return Paper(
            name=name,
            out_of=sum_marks(item.marks for item in items),
            lowest=sum_marks(-item.penalty for item in items),
            parts=self._parts(items),
            scale=build_scale(self._rules.scale, root, self._where("scale")),
            grades=self._grades(),
            pass_mark=self._rules.pass_mark,
            irt=item_rules.response_model(self._rules, items, self._where("irt")),
            prohibited=item_rules.prohibited(items),
            prohibited_to_fail=self._rules.prohibited_to_fail,
        )

    def _parts(self, items: Sequence[Item]) -> tuple[Part, ...]:
        by_part: dict[str, list[Item]] = {}
        for item in items:
            if item.part:
                by_part.setdefault(item.part, []).append(item)
        for name in self._rules.minimums:
            if name not in by_part:
                mend = suggest(name, by_part) or " Set 'part' on its items."
                raise InputError(
                    f"{self._where('minimums')}: no item is in the part '{name}'.{mend}"
                )
        return tuple(
            Part(
                name=name,
                out_of=sum_marks(item.marks for item in members),
                lowest=sum_marks(-item.penalty for item in members),
                minimum=self._rules.minimums.get(name),
            )
            for name, members in by_part.items()
        )

    def _grades(self) -> tuple[Grade, ...]:
        by_boundary: dict[float, str] = {}
        for name, least in self._rules.grades.items():
            if least in by_boundary:
                raise InputError(
                    f"{self._where('grades')}: '{by_boundary[least]}' and '{name}' "
                    f"both start at {marks_text(least)}. Correct one."
                )
            by_boundary[least] = name
        return tuple(
            Grade(name=name, least=least) for least, name in sorted(by_boundary.items())
        )


def paper_faults(paper: Paper) -> Iterator[str]:
    """What suggests that a paper's rules do not go with its items."""
    if paper.scale_fault:
        yield paper.scale_fault
    best = paper.scale[-1].scaled if paper.scale else paper.out_of
    if paper.irt:
        from markscheme.stats.irt import model_score

        best = model_score(paper.irt, dict.fromkeys(paper.irt.items, True)).most
    if paper.prohibited_to_fail and not paper.prohibited:
        yield (
            f"'{paper.name}' has prohibited_to_fail, and no item has a prohibited "
            "option. List them under each item's 'prohibited'."
        )
    needs = [(f"The grade '{each.name}'", each.least, best) for each in paper.grades]
    if paper.pass_mark is not None:
        needs.append(("A pass", paper.pass_mark, best))
    for part in paper.parts:
        if part.minimum is not None:
            needs.append((f"The part '{part.name}'", part.minimum, part.out_of))
    mend = "Give it as a score, and not as a percentage."
    if paper.irt:
        mend = "With 'irt', give it as a scale score."
    for what, needed, most in needs:
        if needed > most:
            yield (
                f"{what} of '{paper.name}' needs {marks_text(needed)}, and full marks "
                f"give {marks_text(most)}. {mend}"
            )


def paper_problems(exam: Exam) -> Iterator[Problem]:
    """What `check` finds wrong with an exam's papers."""
    papers = exam.info.papers
    for paper in papers:
        for fault in paper_faults(paper):
            yield Problem(id=None, kind="paper_rules", message=fault)
    if not papers or papers[0].is_whole_exam:
        return
    if strays := [item.id for item in exam.items if not item.paper]:
        message = f"No paper holds {count(len(strays), 'item')}: {some(strays)}."
        yield Problem(id=None, kind="no_paper", message=message)
