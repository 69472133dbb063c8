import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import lab

PACKAGE = Path(lab.__file__).parent


def test_data_moves_one_way():
    """No two parts import each other, even by way of a third."""
    imports = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        found = re.findall(r"^\s*from lab(?:\.| import )(\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
        imports[part] |= set(found) - {part}
    TopologicalSorter(imports).prepare()
    assert not imports["engine"] & {"study", "conversation", "gate", "verdict"}
    assert imports["gate"] <= {"engine", "frozen", "verdict"}
    assert "run" not in imports["report"] | imports["packet"] | imports["stats"]
