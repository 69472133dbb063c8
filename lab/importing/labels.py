"""Labels as people write them. Only a whole phrase counts, so `not approved` and `ship?` are never read as ship."""

import re
import shlex
from collections.abc import Mapping, Sequence

from lab.common.lists import listed
from lab.common.plurals import count
from lab.errors import BadInput
from lab.importing.source import quoted

SKIP = "skip"
_WRITTEN = {
    "ship": "ship, ship it, shipit, approve, approved, accept, accepted, lgtm, looks good, looks good to me, go, "
    "sound, good, ok, okay, safe, pass, passed, ready, signed off",
    "hold": "hold, held, on hold, reject, rejected, decline, declined, deny, denied, request changes, "
    "requested changes, changes requested, needs changes, needs work, needs revision, revise, no go, nogo, block, "
    "blocked, flawed, unsound, bad, unsafe, fail, failed, not approved, not ok, not ready, no ship, do not ship, "
    "don't ship",
}
_MEANINGS = {phrase: label for label, phrases in _WRITTEN.items() for phrase in phrases.split(", ")}
_JOINT = re.compile(r"(?<=[^\W\d_])[\s_–-]+(?=[^\W\d_])")
_MOST_ASKED = 8


def _phrase(written: str) -> str:
    bare = written.casefold().replace("’", "'").strip().strip("*`\"'").rstrip(".!") or written.strip()
    return _JOINT.sub(" ", bare)


class Labels:
    def __init__(self, answers: Sequence[tuple[str, str]] = ()) -> None:
        """Each answer is a label as the source writes it, and what the user says that it means."""
        told: dict[str, str] = {}
        for written, said in answers:
            meaning = SKIP if _phrase(said) == SKIP else _MEANINGS.get(_phrase(said))
            if meaning is None:
                raise BadInput(f"--label {written}={said}: must end in =hold, =ship or =skip.")
            if told.setdefault(_phrase(written), meaning) != meaning:
                raise BadInput(f"--label gives {quoted(written)} two meanings. Keep one.")
        self._meanings = _MEANINGS | told

    def meaning(self, written: str) -> str | None:
        """hold, ship, `SKIP`, or None where the user has to say."""
        return self._meanings.get(_phrase(written))


def questions(unread: Mapping[str, Sequence[str]]) -> list[str]:
    """One question for each label, from the places that have it."""
    asked = []
    for written, places in list(unread.items())[:_MOST_ASKED]:
        others = f" (and {count(len(places) - 1, 'other')})" if len(places) > 1 else ""
        hold, ship, skip = (f"--label {shlex.quote(f'{written[:60]}={each}')}" for each in ("hold", "ship", SKIP))
        asked.append(
            f"{places[0]}{others}: does the label {quoted(written)} mean hold or ship? Add {hold} or {ship}."
            if written
            else f"{places[0]}{others}: has no label. Fill it in, or add {skip} to leave such rows out."
        )
    if rest := list(unread)[_MOST_ASKED:]:
        asked.append(f"Nor can these be read: {listed(map(quoted, rest))}. Is it the right column?")
    if any(unread):
        asked.append("A plan with a flaw that should stop it is hold. To leave rows out, give their label =skip.")
    return asked
