"""Why a run stopped, in words that may be stored."""

import os
import re
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from lab.errors import LabError, of_os_error
from lab.run.signals import Terminated
from lab.store.status import KEY, URL

_LONGEST = 2_000


def cause_of(failure: BaseException) -> str:
    match failure:
        case KeyboardInterrupt():
            return "It was interrupted, as by Ctrl-C."
        case Terminated():
            return "It was told to end (SIGTERM), as by `kill` or a shutdown."
        case LabError():
            return " ".join(failure.problems)
        case OSError():
            return str(of_os_error(failure))
    return f"An unexpected error: {type(failure).__name__}: {failure}"


def without_secrets(text: str, endpoint: str | None) -> str:
    """A server's error may quote its address, or the key that it was sent."""
    if not endpoint:
        return text[:_LONGEST]
    secrets = [os.environ.get("LAB_API_KEY", "").strip()]
    places = [r"\bhttps?://[^\s'\"`]*[^\s'\"`.,:;)]", re.escape(endpoint)]
    with suppress(ValueError):
        parts = urlsplit(endpoint if "://" in endpoint else f"//{endpoint}")
        secrets.append(unquote(parts.password or ""))
        places += [rf"(?<![\w-]){re.escape(parts.hostname)}(?![\w-])(:\d+)?"] if parts.hostname else []
    text = re.sub("|".join(places), URL, text, flags=re.IGNORECASE)
    for secret in filter(None, secrets):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", KEY, text)
    return text[:_LONGEST]
