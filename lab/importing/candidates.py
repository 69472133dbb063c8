"""From a source's entries to checked pairs."""

import re
from collections import defaultdict
from dataclasses import dataclass
from unicodedata import normalize

from pydantic import ValidationError

from lab.common.lists import listed
from lab.common.plurals import count
from lab.errors import BadInput
from lab.importing.columns import NAME
from lab.importing.labels import SKIP, Labels, questions
from lab.importing.source import Source, SourceRow, Value, quoted, refuse
from lab.study.pair import Pair

_PLANS = ("flawed", "sound", "plan")
_BLANK = ("", "-", "–", "—", "n/a", "na", "none", "null", "nan")
_SHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|N/A|DIV/0!|NUM!|NULL!|SPILL!|ERROR!)")
_NO_PLAN = re.compile(r"[\d.,+-]+|true|false|yes|no|https?://\S+|[\w./\\:~-]+\.(md|txt|rst|docx?|pdf|html)", re.I)
_SURROGATE = re.compile("[\ud800-\udfff]")
_FLAW_WORD = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'(?!\w)|((?:[^,;|\n]|(?<=\d),(?=\d{3}\b))+))""")


@dataclass(frozen=True)
class Candidate:
    where: str
    name: str
    """As the source has it, or empty."""
    pair: Pair


def candidates(source: Source, labels: Labels) -> list[Candidate]:
    """Raises BadInput with every problem of the source. Adds to its remarks how the labels were read."""
    found, skipped = [], []
    unread: dict[str, list[str]] = defaultdict(list)
    read: dict[str, dict[str, str]] = {"hold": {}, "ship": {}}
    domains: dict[str, str] = {}
    for entry in source.entries:
        written = entry.values.get("label", "")
        meaning = labels.meaning(written) if isinstance(written, str) else None
        if meaning == SKIP and (written or entry.values.get("plan")):
            skipped.append(entry.where)
            continue
        try:
            values = _filled(entry)
            if "plan" in values and meaning is None:
                unread[str(written).strip()].append(entry.where)
                continue
            if "label" in values and meaning:
                values["label"] = meaning
                read[meaning].setdefault(str(written).strip().casefold(), str(written).strip())
            if isinstance(domain := values.get("domain"), str):
                values["domain"] = domains.setdefault(normalize("NFKC", domain).casefold().rstrip("."), domain)
            found.append(_candidate(entry.where, values))
        except BadInput as error:
            source.problems += error.problems
    refuse(questions(unread) + source.problems)
    for meaning, spellings in read.items():
        if others := [quoted(written) for folded, written in spellings.items() if folded != meaning]:
            source.remarks.append(f"Read as {meaning}: {listed(others)}.")
    if skipped:
        source.remarks.append(f"Left out {count(len(skipped), 'row')}, as --label says: {listed(skipped, 3)}.")
    return found


def _filled(entry: SourceRow) -> dict[str, Value]:
    """The values that say anything."""
    values: dict[str, Value] = {}
    for key, value in entry.values.items():
        if isinstance(value, list):
            if key != "flaw_words" or not all(isinstance(word, str) for word in value):
                raise BadInput(f"{entry.where}: {key}: is a list of values. Make it text.")
        elif (value := value.strip()).lower() in _BLANK:
            continue
        elif _SHEET_ERROR.fullmatch(value):
            raise BadInput(f"{entry.where}: {key}: is the spreadsheet error {value}. Put the text back in its place.")
        elif key in _PLANS and _NO_PLAN.fullmatch(value):
            raise BadInput(f"{entry.where}: {key}: is {quoted(value)}, where the whole text of a plan should be.")
        if key != NAME and any(
            _SURROGATE.search(str(text)) for text in (value if isinstance(value, list) else [value])
        ):
            raise BadInput(f"{entry.where}: {key}: holds half of a character (a lone surrogate). Remove it.")
        values[key] = value
    return values


def _lacking(values: dict[str, Value]) -> str | None:
    given = [key for key in _PLANS if key in values]
    if not given:
        return "plan"
    return {"flawed": "`sound` twin", "sound": "`flawed` twin"}.get(given[0]) if len(given) == 1 else None


def _candidate(where: str, values: dict[str, Value]) -> Candidate:
    if empty := _lacking(values):
        held = f", and holds only {listed(map(quoted, map(str, values.values())), 3)}" if values else ""
        raise BadInput(f"{where}: has no {empty}{held}. Fill it in, or remove the row.")
    name = str(values.pop(NAME, ""))
    if isinstance(words := values.get("flaw_words"), str):
        inside = words[1:-1] if words.startswith("[") and words.endswith("]") else words
        values["flaw_words"] = [word for found in _FLAW_WORD.findall(inside) if (word := "".join(found).strip())]
    try:
        return Candidate(where, name, Pair.model_validate(values))
    except ValidationError as error:
        problems = []
        for each in error.errors():
            key, message = "".join(f"{part}: " for part in each["loc"][:1]), each["msg"].removeprefix("Value error, ")
            if each["type"] == "literal_error":
                message = f"{message.removeprefix('Input ')}, not {quoted(each['input'])}. To ignore the column, add "
                message += f"--column {each['loc'][0]}="
            problems.append(f"{where}: {key}{message}{'' if message.endswith('=') else '.'}")
        raise BadInput(*problems) from None
