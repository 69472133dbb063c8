"""The stamp that the page puts on each row it saves, by which two saves are ordered. `page/file.js` writes it."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import regex

STAMP = "saved"
_FORM = regex.compile(r"(?P<origin>[a-z]+)-(?P<edit>[0-9]{1,9})-(?P<check>[0-9a-f]{8})")


class Stamp(NamedTuple):
    origin: str
    edit: int


def read_stamp(written: str, cells: Sequence[str]) -> Stamp | None:
    """None unless the row's id, answers and note are as the page saved them: an edit by hand has no known order."""
    found = _FORM.fullmatch(written.lower())
    if not found or int(found["check"], 16) != checksum([found["origin"], found["edit"], *cells]):
        return None
    return Stamp(found["origin"], int(found["edit"]))


def checksum(cells: Sequence[str]) -> int:
    """CRC-32 of letters and digits alone, which a spreadsheet leaves as they are."""
    return zlib.crc32(",".join(regex.sub(r"[^\p{L}\p{N}]+", "", cell) for cell in cells).encode())
