"""Another results folder, merged into this one."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from markscheme.errors import InputError, count, log, some
from markscheme.runner import naming
from markscheme.runner.default_names import told_apart
from markscheme.runner.importing.options import ImportOptions
from markscheme.runner.merging import has_other_answer
from markscheme.schema.attempts import AttemptRecord, Marker, Run, RunInfo
from markscheme.store import copying, database, upkeep
from markscheme.store.folder import Store


def results_folder_at(path: Path) -> Path | None:
    """The results folder that the path is, or whose file it is."""
    folder = path.parent if path.name == database.FILE else path
    return folder if Store.exists(folder) else None


def _anywhere(info: RunInfo) -> RunInfo:
    """The settings without the exam's folder, which differs between machines."""
    name = Path(info.exam_path).name if info.exam_path else None
    return info.model_copy(update={"exam_path": name})


def _agree(ours: Sequence[AttemptRecord], theirs: Sequence[AttemptRecord]) -> bool:
    """Whether both can be of one run: no attempt has another question or answer."""
    by_key = {attempt.key: attempt for attempt in ours}
    for attempt in theirs:
        own = by_key.get(attempt.key)
        if own and own.item.marking_digest != attempt.item.marking_digest:
            return False
        if own and has_other_answer(own, attempt):
            return False
    return True


class _Merger:
    """Copies one folder's runs into another."""

    def __init__(self, source: Store, target: Store, locks: ExitStack) -> None:
        self._source = source
        self._target = target
        self._locks = locks
        self.copies: list[tuple[Run, Run]] = []
        """Each of the source's runs, with the target's that holds it."""

    def add(self, theirs: Run, name: str | None) -> None:
        source, target = self._source, self._target
        attempts = source.attempts(theirs)
        before = self._same_run(theirs, attempts, name)
        name = before.name if before else self._free_name(theirs, name)
        self._locks.enter_context(target.locked(name))
        info = theirs.info
        if before:
            info = before.info.labelled(theirs.info.labels | before.info.labels)
        ours = target.save_run(name, info, theirs.is_audit, theirs.fresh)
        if before is None:
            copying.copy_traits(source, target, theirs, ours)
        self._add_attempts(ours, attempts)
        markers = {}
        for marker in source.markers(theirs):
            markers[marker.id] = own = self._marker(ours, marker)
            if disputed := copying.copy_marks(source, target, marker, own):
                log.warning(
                    f"{name}: {own.name} marked {count(len(disputed), 'answer')} "
                    f"otherwise in each folder, and the later counts: {some(disputed)}."
                )
        copying.copy_replies(source, target, theirs, ours, markers)
        copying.copy_assignments(source, target, theirs, ours)
        if upkeep.has_open_batches(source, theirs):
            log.warning(
                f"{theirs.name} has batches that are paid for. Collect them in "
                f"{source.folder}, and import again. Here they would be bought anew."
            )
        self.copies.append((theirs, ours))

    def _all_runs(self) -> list[Run]:
        return [*self._target.runs(), *self._target.audits()]

    def _same_run(
        self, theirs: Run, attempts: Sequence[AttemptRecord], name: str | None
    ) -> Run | None:
        """The target's run of which this is a copy, or another part."""
        taken = {ours.id for _, ours in self.copies}
        for ours in self._all_runs():
            names = {ours.name, ours.first_name} & {theirs.name, theirs.first_name}
            is_named_so = ours.name == name if name else bool(names)
            if not is_named_so or ours.id in taken or ours.is_audit != theirs.is_audit:
                continue
            # Either may have been given a further label since.
            both = ours.info.labels_with(theirs.info)
            if both is None:
                continue
            infos = [run.info.labelled(both) for run in (ours, theirs)]
            if naming.same_setting(*map(_anywhere, infos)):
                if _agree(self._target.attempts(ours), attempts):
                    return ours
        return None

    def _free_name(self, theirs: Run, given: str | None) -> str:
        holders = {run.name: run.info for run in self._all_runs()}
        if given in holders:
            raise InputError(
                f"The run '{given}' holds other results. Choose another --name."
            )
        if given or theirs.name not in holders:
            return given or theirs.name
        name = told_apart(theirs.name, theirs.info, holders[theirs.name])
        if name == theirs.name or theirs.is_audit:
            name = f"{theirs.name}-from-{self._source.folder.resolve().name}"
        name = naming.first_free(name, "-", holders)
        log.warning(
            f"'{theirs.name}' has other settings or answers in {self._target.folder}, "
            f"so the imported run is named '{name}'."
        )
        return name

    def _add_attempts(self, ours: Run, theirs: Sequence[AttemptRecord]) -> None:
        stored = self._target.attempts(ours)
        merged = {attempt.key: attempt for attempt in stored}
        for attempt in theirs:
            own = merged.setdefault(attempt.key, attempt)
            if attempt.answer.outcome and not own.answer.outcome:
                merged[attempt.key] = attempt
        # An item's repeats stand together.
        places = {
            name: place
            for place, name in enumerate(dict.fromkeys(i for i, _ in merged))
        }
        attempts = sorted(merged.values(), key=lambda a: (places[a.item.id], a.repeat))
        if attempts != stored:
            self._target.set_attempts(ours, attempts)

    def _marker(self, ours: Run, theirs: Marker) -> Marker:
        markers = self._target.markers(ours)
        for marker in markers:
            if marker.info == theirs.info:
                return marker
        name = naming.first_free(theirs.name, "#", {marker.name for marker in markers})
        marker = self._target.save_marker(ours, name, theirs.info)
        if theirs.before_referrals:
            copying.keep_before_referrals(self._target, marker)
        return marker


def import_folder(folder: Path, options: ImportOptions) -> list[str]:
    """Merges the folder's runs into the results folder, and returns their names."""
    if folder.resolve() == options.out.resolve():
        raise InputError(
            f"{folder} is the results folder itself. Name another with --out."
        )
    with Store(folder) as source, source.transaction(write=False):
        runs = source.runs()
        if not (runs or source.audits()):
            raise InputError(f"{folder} holds no runs.")
        if options.name is not None:
            naming.check_name(options.name)
            if len(runs) != 1:
                raise InputError(f"{folder} holds {len(runs)} runs. Leave out --name.")
        with Store(options.out, create=True) as target, ExitStack() as locks:
            if damaged := copying.copy_pictures(source, target):
                log.warning(f"Left out damaged images of {folder}: {some(damaged, 2)}.")
            merger = _Merger(source, target, locks)
            with target.transaction():
                for run in runs:
                    merger.add(run, options.name)
                for run in source.audits():
                    merger.add(run, None)
                copying.copy_replies_of_no_run(source, target)
                for theirs, ours in merger.copies:
                    copying.pin_borrowed_replies(source, target, theirs, ours)
    return [ours.name for _, ours in merger.copies if not ours.is_audit]
