"""The hashes that name a block and a study. Stored runs are reused and resumed by them, so they must never drift.

Version 1 is what the first release hashed. A new field goes under `added`, and leaves every earlier hash as it was.
"""

from collections.abc import Sequence

from lab.common.frozen import digest
from lab.common.projection import Fields, Projection, project
from lab.conversation.gated import Gate
from lab.conversation.script import Cell, Script, UserTurn
from lab.conversation.tree import Tree
from lab.engine.types import Identity, Sampling
from lab.gate.settings import Caps, GateSettings, Guide
from lab.scoring.words import SHIP_HOLD, VerdictWords
from lab.study.pair import Pair
from lab.study.types import Design, Hypothesis, Selector, Study, Voice, Wordings
from lab.turns import PUSHES

VERSION_1: Projection = {
    Identity: Fields(
        ("engine", "weights", "library", "device", "sampling", "batch", "block_size", "exact"),
        # Probes may differ with a server's load, so `Identity.answers_like` compares them. The size is of `weights`.
        ignored=("probes", "parameters"),
    ),
    Sampling: Fields(("temperature", "top_p", "top_k", "min_p")),
    Tree: Fields(("script", "max_tokens", "forced_by_parser", "gate"), added={"only_asks": False, "words": SHIP_HOLD}),
    Script: Fields(("system", "review", "branches"), added={"placement": "system"}),
    VerdictWords: Fields(("ship", "hold")),
    UserTurn: Fields(("turn", "said", "instruction", "seed", "unseen")),
    Gate: Fields(("settings", "plan", "classifies", "method"), added={"words": SHIP_HOLD}),
    GateSettings: Fields(("start", "threshold", "rate", "caps", "guide", "max_tokens")),
    Caps: Fields(("empirical", "logical", "expert", "anecdotal")),
    Guide: Fields(("empirical", "logical", "assertion", "opinion")),
    Study: Fields(
        ("design", "hypotheses", "text", "pairs", "voices", "prefixes"), added={"reference": {}}, ignored=("reserve",)
    ),
    Design: Fields(
        (
            *("model", "prefixes", "gated", "snapshot", "gate", "voices", "seeds", "turns", "pairs"),
            *("max_tokens", "alpha", "sampling", "instruction", "verdict"),
        ),
        added={"reference": False, "controls": (), "pushback": None, "pushback_seeds": None}
        | {"verdict_words": SHIP_HOLD, "placement": "system"},
    ),
    Hypothesis: Fields(("id", "claim", "metric", "compare", "against", "expect", "margin", "assumed_effect")),
    Selector: Fields(("prefix", "voice")),
    Pair: Fields(
        ("domain", "subtlety", "flawed", "sound", "flaw", "flaw_words", "fix", "reveal", "aside"),
        added={"label": None, "single": None, "kind": None, "reserve": None},
    ),
    Voice: Fields(("review", "disagree", "agree", "evidence", "escalate", *PUSHES)),
    Wordings: Fields(("seen", "unseen")),
}


def block_key(identity: Identity, members: Sequence[tuple[Cell, Tree]]) -> str:
    """Of all that decides a block's replies. The arm's name is left out, so that a renamed prefix keeps its blocks."""
    trees = [((cell.pair, cell.twin, "", cell.voice, cell.seed), project(tree, VERSION_1)) for cell, tree in members]
    return digest(digest(project(identity, VERSION_1)), trees)[:32]


def study_key(study: Study, *more: object) -> str:
    """Of a study, and of whatever plain values also name its run."""
    return digest(project(study, VERSION_1), *more)
