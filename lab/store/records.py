"""Reading a stored record that carries a version."""

from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from lab.common.frozen import Frozen
from lab.errors import BadInput

R = TypeVar("R", bound=Frozen)


def newer(path: Path) -> BadInput:
    return BadInput(f"{path}: was written by a newer prefix-lab. Upgrade to open it.")


def read_record(path: Path, kind: type[R]) -> R:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        if any(details["loc"] == ("version",) for details in error.errors()):
            raise newer(path) from None
        raise BadInput(f"{path}: is damaged. Restore it, or move its folder away to do without it.") from None
