"""Storing an imported run."""

from collections.abc import Sequence
from pathlib import Path

from markscheme.runner import naming
from markscheme.schema.attempts import AttemptRecord, ModelConfig, Run, RunInfo
from markscheme.schema.exam import Exam
from markscheme.store.folder import Store


def imported_info(exam: Exam, source: Path, subset: str | None = None) -> RunInfo:
    """The settings of a run that is known only by the file or folder it came from."""
    source = source.resolve()
    return RunInfo(
        exam=exam.info,
        candidate=ModelConfig(spec=f"imported/{source.name}"),
        subset=subset,
        answers_path=str(source),
    )


def save_run(
    store: Store, info: RunInfo, name: str | None, attempts: Sequence[AttemptRecord]
) -> Run:
    """Stores the run under the given name, or else its usual one."""
    with store.transaction():
        name = naming.run_name(store.runs(), info, name)
        with store.locked(name):
            run = store.save_run(name, info)
            store.set_attempts(run, attempts)
    return run
