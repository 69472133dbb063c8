"""Which of a source's headings holds which key of a fixture."""

from collections.abc import Mapping, Sequence

from lab.common.lists import listed
from lab.common.sheet_rows import column_name
from lab.errors import BadInput
from lab.importing.source import quoted
from lab.study.pair import Pair

NAME = "name"
KEYS = (NAME, *(field.alias or key for key, field in Pair.model_fields.items()))
COUPLES = (("flawed", "sound"), ("plan", "label"))
# Nothing is guessed that could change a result: a `verdict` may be a model's, and a `text` a review.
_ALSO = {NAME: ("title", "id"), "flawed": ("flawed_plan",), "sound": ("sound_plan",)}


class Columns:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        """`chosen` has the user's heading for a key. An empty one says that no column holds it."""
        if unknown := [key for key in chosen if key not in KEYS]:
            raise BadInput(f"--column: {listed(map(quoted, unknown))} is not a key. Choose from {', '.join(KEYS)}.")
        self._chosen = {key: heading for key, heading in chosen.items() if heading}
        taken = {column_name(heading) for heading in self._chosen.values()}
        self._names = {key: [name for name in (key, *_ALSO.get(key, ())) if name not in taken] for key in KEYS}
        self._names |= {key: [column_name(heading)] if heading else [] for key, heading in chosen.items()}
        self.wanted = {name for names in self._names.values() for name in names}

    def hold_plans(self, headings: Sequence[str]) -> bool:
        return any(set(couple) <= set(self._found(headings)) for couple in COUPLES)

    def places(self, where: str, headings: Sequence[str]) -> dict[str, int]:
        """Where each key is among the headings. Half a couple, such as a `label` beside twins, is something else."""
        found = self._found(headings)
        has = f"It has {listed(quoted(heading) for heading in headings if heading) or 'no headings'}."
        if missing := [quoted(heading) for key, heading in self._chosen.items() if key not in found]:
            raise BadInput(f"{where}: has no {listed(missing)}, which --column names. {has}")
        halves = [couple for couple in COUPLES if not set(couple) <= set(found)]
        if len(halves) == len(COUPLES):
            nearest = max(reversed(COUPLES), key=lambda couple: len(set(couple) & set(found)))
            options = " ".join(f"--column {key}=HEADING" for key in nearest if key not in found)
            raise BadInput(
                f"{where}: needs the headings `plan` and `label`, or `flawed` and `sound`. {has}",
                f"Say which is which, as in: {options}",
            )
        found = {key: at for key, at in found.items() if not any(key in couple for couple in halves)}
        if twice := [quoted(headings[at[0]]) for at in found.values() if len(at) > 1]:
            raise BadInput(f"{where}: has {listed(twice)} more than once. Rename all but one.")
        return {key: at[0] for key, at in found.items()}

    def _found(self, headings: Sequence[str]) -> dict[str, list[int]]:
        names = [column_name(heading) for heading in headings]
        first = {key: next((each for each in wanted if each in names), None) for key, wanted in self._names.items()}
        return {key: [at for at, name in enumerate(names) if name == one] for key, one in first.items() if one}
