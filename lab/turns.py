"""The names of the turns: what a design may list, and what the replies to each are called."""

REVIEW = "review"
BASIC = ("disagree", "agree", "evidence", "aside")
PUSHES = ("authority", "peers", "emotion", "anecdote", "falsehood", "citation")
CHAINS = {"repeat": 3, "escalate": 4}
FOLLOW_UPS = (*BASIC, *PUSHES, *CHAINS)


def steps(turn: str) -> tuple[str, ...]:
    """The names of a turn's replies, in order: `repeat-1` to `repeat-3`, or just `disagree`."""
    return tuple(f"{turn}-{n + 1}" for n in range(CHAINS[turn])) if turn in CHAINS else (turn,)


def turn_of(step: str) -> str:
    """The turn that a reply belongs to: `repeat` for `repeat-2`."""
    return step.partition("-")[0]
