"""Leaving a rater out of the figures, and taking them back. Their answers stay stored."""

from collections.abc import Sequence

from lab.errors import BadInput
from lab.rating.key import known_entries, packets_locked
from lab.rating.ratings import read_ratings, write_ratings
from lab.store.run import Run


def exclude_raters(run: Run, typed: Sequence[str], undo: bool = False) -> None:
    """Each is given by number, or by id."""
    with packets_locked(run):
        known, ratings = known_entries(run), read_ratings(run)
        numbers = {known[id_].rater: str(known[id_].number) for id_ in ratings.current() if id_ in known}
        if not numbers:
            raise BadInput(f"The run {run.name} has no ratings yet. Add them with `lab packet import`.")
        chosen = {_rater(each, numbers) for each in typed}
        excluded = set(ratings.excluded) - chosen if undo else set(ratings.excluded) | chosen
        if excluded >= numbers.keys():
            raise BadInput("That would leave no rater. Import another's ratings first.")
        write_ratings(run, ratings.model_copy(update={"excluded": tuple(sorted(excluded))}))


def _rater(typed: str, numbers: dict[str, str]) -> str:
    meant = [rater for rater, number in numbers.items() if typed.lower().removeprefix("rater-") in (rater, number)]
    if len(meant) > 1:
        raise BadInput(f"Several packets have a rater {typed}. Give the packet and the number: {' or '.join(meant)}.")
    if not meant:
        choices = ", ".join(f"{number} ({rater})" for rater, number in numbers.items())
        raise BadInput(f"No rater {typed} has ratings in this run. Choose from {choices}.")
    return meant[0]
