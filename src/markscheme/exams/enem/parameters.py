"""The official item parameters and scales, by which INEP scores each paper."""

from dataclasses import dataclass
from pathlib import Path

from markscheme.errors import InputError
from markscheme.exams.editions import Record, reading_record
from markscheme.exams.release import Release
from markscheme.files.table import read_table

PARAMETERS = Release(
    name="analise-enem",
    repository="HenriqueLindemann/analise-enem",
    commit="07ed92e948731e6e326e89842f68548733cf3609",
    digest_file=Path(__file__).with_name("parameter_digests.txt"),
    landmark="src/tri_enem",
)
_FILE = "ITENS_PROVA_2024.csv"
_COLUMNS = (
    "co_posicao", "co_prova", "tp_lingua", "tx_gabarito",
    "nu_param_a", "nu_param_b", "nu_param_c",
)  # fmt: skip
_SPANISH = "1"
"""Questions 1 to 5 are in English or in Spanish, and the release has the English."""


@dataclass(frozen=True)
class Booklet:
    """One paper in the order that the release has it."""

    code: str
    slope: float
    intercept: float


BOOKLETS = {
    "LC": Booklet("1397", 108.087, 499.980),
    "CH": Booklet("1386", 112.313, 501.492),
    "CN": Booklet("1421", 113.103, 501.145),
    "MT": Booklet("1409", 129.643, 500.022),
}
"""The scales were fitted to the official scores of 2023's candidates."""


@dataclass(frozen=True)
class Official:
    """What INEP's file says of one question."""

    paper: str
    key: str
    irt: Record | None


def find_file(data: Path | None, root: Path) -> Path:
    """INEP's file: under `data` or beside the questions, or else downloaded."""
    if data is None:
        return next(PARAMETERS.locate(None).rglob(_FILE))
    for folder in (data, root.resolve().parent / PARAMETERS.name):
        if found := sorted(folder.rglob(_FILE)):
            return min(found, key=lambda path: not PARAMETERS.is_pinned(path))
    raise InputError(
        f"{data} has no {_FILE}, which the official score needs. Put it anywhere in "
        f"there, from INEP's microdata or from {PARAMETERS.repository}."
    )


def read_official(path: Path) -> dict[int, Official]:
    """By its number, what the file says of each question of the four booklets."""
    papers = {booklet.code: name for name, booklet in BOOKLETS.items()}
    found = {}
    for row in read_table(path, _COLUMNS).rows:
        paper = papers.get(row["co_prova"].strip())
        if paper is None or row["tp_lingua"].startswith(_SPANISH):
            continue
        irt = {name: row[f"nu_param_{name}"].strip() for name in "abc"}
        with reading_record(row.place, "one of INEP's items"):
            found[int(row["co_posicao"])] = Official(
                paper, row["tx_gabarito"].strip(), irt if irt["a"] else None
            )
    return found
