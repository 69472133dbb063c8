"""The system text of a file that holds a conversation."""

from collections.abc import Mapping, Sequence

import regex

from lab.common.excerpt import excerpt
from lab.common.plurals import count
from lab.errors import BadInput
from lab.tryout.prompt_files.sources import PromptSource
from lab.tryout.prompt_files.taken import Taken

_SYSTEM = ("system", "developer")


def system_text(
    source: PromptSource,
    messages: Sequence[tuple[str, str]],
    settings: Mapping[str, object],
    template: str | None = None,
) -> Taken:
    """Each message is a role and a text. `template` finds what the file's own tool would fill in."""
    said = [(role.lower(), text.strip()) for role, text in messages if text.strip()]
    system = [text for role, text in said if role in _SYSTEM]
    others = [(role, text) for role, text in said if role not in _SYSTEM]
    if not system:
        raise BadInput(f"{source.label}: has no system message. Add one, or put the text to try in a file of its own.")
    text = "\n\n".join(system)
    if template and (found := regex.search(template, text)):
        raise BadInput(
            f"{source.label}: its system message holds {excerpt(found[0], 60)}, which the lab cannot fill in. "
            "Try a copy with the value written out."
        )
    notes = ["took the system message" if len(system) == 1 else f"joined its {len(system)} system messages"]
    if others:
        roles = ", ".join(dict.fromkeys(role for role, _ in others))
        notes.append(f"left out {count(len(others), 'other message')} ({roles}), since the lab writes the turns")
    if settings:
        notes.append(f"left out its settings ({', '.join(settings)}), since the lab uses its own")
    return Taken(text, tuple(notes), untried=(others, settings))
