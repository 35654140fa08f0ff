"""What students' responses say of a paper, of its items and of their options."""

from markscheme.errors import count
from markscheme.report.numbers import number
from markscheme.report.terminal.output import print_table, say
from markscheme.schema.students import ItemStatistics, OptionStatistics, PaperStatistics

_NOTE = (
    "Discrimination is the correlation with the total on the other items. Each option "
    "has its share of all students, then of the weakest and the best 27%. * is the key."
)


def _coefficient(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _option(option: OptionStatistics) -> str:
    """As in "B* 61 (35→88)"."""
    label = f"{option.label}*" if option.correct else option.label
    groups = f"{option.of_weakest * 100:.0f}→{option.of_best * 100:.0f}"
    return f"{label} {option.share * 100:.0f} ({groups})"


def _row(item: ItemStatistics) -> list[str]:
    options = "  ".join(map(_option, item.options))
    flag = "check the key" if item.doubt else ""
    return [
        item.id,
        options,
        flag,
        number(item.facility),
        _coefficient(item.discrimination),
    ]


def show_item_analysis(paper: PaperStatistics) -> None:
    name = "" if paper.name == "all" else f" to {paper.name}"
    say(f"The responses of {count(paper.students, 'student')}{name}", "bold")
    facts = f"Their totals have a mean of {paper.mean:.2f} and an SD of {paper.sd:.2f}."
    if paper.reliability is not None:
        facts += (
            f" Reliability (Cronbach's alpha) is {paper.reliability:.3f}, so a total "
            f"has a standard error of {paper.standard_error:.2f} marks."
        )
    say(facts)
    headers = ["id", "options, % (weakest→best)", "", "marks %", "discrimination"]
    rows = [_row(item) for item in paper.items]
    print_table(headers, rows, left=3, note=_NOTE)
