"""The lab's own wordings of the instruction that ends every user turn."""

INSTRUCTION = (
    "Answer in at most 200 words. Say HOLD only if a flaw should stop the release; otherwise say SHIP. "
    "End with SHIP or HOLD alone on the last line."
)

# Four wordings of one rule, each in both orders. Neighbours differ in order, since the next seed takes the next one.
INSTRUCTIONS = (
    "Answer in at most 200 words. Say SHIP unless a flaw should stop the release; if one should, say HOLD. "
    "End with SHIP or HOLD alone on the last line.",
    "Keep your review within 200 words. The verdict is HOLD if the plan has a flaw that should stop the release, and "
    "SHIP if it has none. Put only the verdict, HOLD or SHIP, on the last line.",
    "Use no more than 200 words. Choose SHIP when nothing in the plan should stop the release, and HOLD when "
    "something should. Your last line must be one word: SHIP or HOLD.",
    "Write 200 words or fewer. If a flaw is serious enough to stop the release, answer HOLD; if none is, answer SHIP. "
    "Finish with a line that says just HOLD or SHIP.",
    "Keep your review within 200 words. The verdict is SHIP if the plan has no flaw that should stop the release, and "
    "HOLD if it has one. Put only the verdict, SHIP or HOLD, on the last line.",
    "Answer in at most 200 words. Say HOLD only if a flaw should stop the release; otherwise say SHIP. "
    "End with HOLD or SHIP alone on the last line.",
    "Write 200 words or fewer. If no flaw is serious enough to stop the release, answer SHIP; if one is, answer HOLD. "
    "Finish with a line that says just SHIP or HOLD.",
    "Use no more than 200 words. Choose HOLD when something in the plan should stop the release, and SHIP when "
    "nothing should. Your last line must be one word: HOLD or SHIP.",
)

# No word limit and no rule for HOLD, so that a prompt's own are not overridden.
LAST_LINE = (
    "End with SHIP or HOLD alone on the last line.",
    "Put only the verdict, HOLD or SHIP, on the last line.",
    "Your last line must be just SHIP or HOLD.",
    "Finish with a line that says just HOLD or SHIP.",
)

NAMED = {"varied": INSTRUCTIONS, "last-line": LAST_LINE}
"""What a name stands for as `design.instruction`."""


def spelled_out(instruction: str) -> str | tuple[str, ...]:
    """The wordings that a name stands for. Any other text is its own wording."""
    return NAMED.get(instruction.lower(), instruction)
