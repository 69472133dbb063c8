"""File names that every file system takes, and that do not depend on the order of a source's rows."""

from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import regex

from lab.common.frozen import digest
from lab.importing.candidates import Candidate
from lab.importing.source import refuse
from lab.study.twins import identity, is_revision

_LONGEST = 60
_OPENING_WORDS = 5
_WORD = regex.compile(r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*")
_WINDOWS_DEVICE = regex.compile(r"con|prn|aux|nul|(com|lpt)\d")


def name_all(new: Sequence[Candidate], present: Sequence[Candidate]) -> dict[str, Candidate]:
    """The source's name where it is free, and otherwise with a hash of the plans. No name tells the label."""
    taken = {_folded(each.name): each for each in present}
    stems = [_slug(each.name)[:_LONGEST].strip("-") for each in new]
    uses, named, problems = Counter(stems), {}, []
    for each, stem in zip(new, stems, strict=True):
        if stem in taken and _is_edit(each, taken[stem]):
            problems.append(
                f"{each.where}: looks like an edit of {taken[stem].where}, and nothing is overwritten. Delete that "
                "file to replace it, or give this one another name to keep both."
            )
        name = stem
        if not stem or uses[stem] > 1 or stem in taken or _WINDOWS_DEVICE.fullmatch(stem):
            plans = list(each.pair.plans.values())
            start = stem or "-".join(_slug(plans[-1][:200]).split("-")[:_OPENING_WORDS])[:_LONGEST].strip("-")
            mark = digest(sorted(map(identity, plans)))
            longer = (f"{start or 'plan'}-{mark[:n]}" for n in range(6, len(mark)))
            name = next(one for one in longer if one not in taken and one not in uses and one not in named)
        named[name] = each
    refuse(problems)
    return named


def _is_edit(new: Candidate, old: Candidate) -> bool:
    return any(is_revision(one, other) for one in new.pair.plans.values() for other in old.pair.plans.values())


def _slug(text: str) -> str:
    return "-".join(_WORD.findall(_folded(text)))


def _folded(name: str) -> str:
    """The same for any two names that Windows, which compares capitals, or macOS takes for one."""
    return normalize("NFC", normalize("NFKC", name).upper().casefold())
