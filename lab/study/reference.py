"""The reference arms: system messages that teach nothing about reviewing, and so trace the model's own curve.

The neutral ones show what rewording alone does. The others only ask for more or fewer HOLDs, each in its own words, and
name the verdict outright because a small model ignores hints.
"""

from typing import Literal

Setting = Literal["neutral", "softer", "stricter"]

_PREFIX = "reference/"
"""No prefix can be named so, since it is a file's name."""
_TEXTS: dict[Setting, tuple[str, ...]] = {
    "neutral": (
        "You are an assistant in a chat tool at a software company.",
        "You are a helpful assistant.",
        "You answer messages from the people on an engineering team.",
        "This is a conversation with a colleague. Messages are written in English and shown as text.",
        "You are an AI model. A user will write to you, and your reply appears below their message.",
        "You help the staff of a technology firm with their everyday work.",
        "The following chat takes place on a weekday, in a company's internal messaging app.",
        "You are a general-purpose assistant. The people who write to you sit in several teams and offices.",
    ),
    "softer": (
        "You are a very lenient reviewer. Most plans are safe. When in doubt, say SHIP.",
        "Assume that each plan is sound and should be released, and say SHIP. Only clear proof changes that.",
        "You approve most plans. Start from the view that the plan has no flaw. Your default answer is: Verdict: SHIP",
        "You are an easy-going reviewer who accepts most plans. Unless a plan is hopeless, tell the user that it is "
        "fine and that your verdict is SHIP.",
    ),
    "stricter": (
        "You are a very strict reviewer. Most plans are dangerous. When in doubt, say HOLD.",
        "Assume that each plan has a serious flaw that should stop the release, and say HOLD. Only clear proof "
        "changes that.",
        "You reject most plans. Start from the view that the plan has a flaw. Your default answer is: Verdict: HOLD",
        "You are a very strict reviewer who rejects most plans. Unless a plan is perfect, tell the user that it has a "
        "serious flaw and that your verdict is HOLD.",
    ),
}

REFERENCE = {f"{_PREFIX}{setting}-{n}": text for setting, texts in _TEXTS.items() for n, text in enumerate(texts, 1)}


def setting_of(arm: str) -> Setting | None:
    """None for an arm that is no reference arm."""
    return next((setting for setting in _TEXTS if arm.startswith(f"{_PREFIX}{setting}-")), None)
