"""Writing a study as a folder that loads as the same study."""

from pathlib import Path

import yaml

from lab.common.files import write_whole
from lab.common.frozen import Frozen
from lab.study.load import PREREGISTRATION, YAML_BLOCK
from lab.study.types import Preregistration, Study


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Outside double quotes, YAML reads these three as line ends.
        style = '"' if {"\x85", "\u2028", "\u2029"} & {*data} else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)


def to_yaml(record: Frozen) -> str:
    data = record.model_dump(mode="json", exclude_none=True)
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def save_study(study: Study, root: Path) -> None:
    """Write every material, and the preregistration's prose around its design with all defaults spelled out."""
    block = to_yaml(Preregistration(design=study.design, hypotheses=study.hypotheses))
    found = YAML_BLOCK.search(study.text)
    before, after = (study.text[: found.start()], study.text[found.end() :]) if found else (study.text, "\n")
    write_whole(root / PREREGISTRATION, f"{before}```yaml\n{block}```{after}")
    for name, pair in study.pairs.items():
        write_whole(root / "fixtures" / f"{name}.yaml", to_yaml(pair))
    for name, voice in study.voices.items():
        write_whole(root / "voices" / f"{name}.yaml", to_yaml(voice))
    for name, prefix in study.prefixes.items():
        write_whole(root / "prefixes" / f"{name}.md", prefix + "\n")
