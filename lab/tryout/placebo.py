"""Neutral text of any length: it tells of an office, and asks for nothing."""

from collections.abc import Iterator
from itertools import count

from lab.common.frozen import digest

_OPENING = (
    "You are an assistant.",
    "You work in a chat tool at a software company.",
    "The people who write to you sit in several teams and offices.",
    "Their messages arrive at all hours of the day.",
    "Your reply appears in the same window, below theirs.",
)
_CLOSINGS = ("It is a weekday.", "Messages are shown as text.", "The window has a light grey background.")
_FACTS = (
    "Its walls were painted {colour} in {month}.",
    "There are {number} chairs around a table made of {wood}.",
    "The windows face {side} and look out on {view}.",
    "A picture of {view} hangs beside the door.",
    "The {team} team usually meets there on {day}s.",
    "Someone from {team} brought in {plant}, which stands in the corner.",
    "The carpet is {colour}, and the shelves are {wood}.",
    "It lies about {number} steps {side} of the kitchen.",
    "Fruit is delivered to that floor every {day} morning.",
    "In {month} the afternoon sun reaches its far wall.",
    "A {colour} sofa was moved in from the lobby, along with {plant}.",
    "The calendar on the wall has a photograph of {view} for {month}.",
    "Visitors hang their coats on {number} hooks near the entrance.",
    "A reading group borrows it at lunchtime on the first {day} of {month}.",
    "The cupboard contains {colour} mugs, pencils and a tray of {wood}.",
    "People from {team} pass it on their way to the {side} staircase.",
)
_WORDS = {
    "colour": ("pale blue", "cream", "olive", "grey", "sand yellow", "plum", "white", "terracotta"),
    "month": ("January", "March", "April", "June", "July", "September", "October", "December"),
    "number": ("six", "eight", "nine", "ten", "twelve", "fourteen", "twenty"),
    "wood": ("oak", "pine", "birch", "walnut", "bamboo", "beech"),
    "side": ("north", "south", "east", "west"),
    "view": ("a canal", "a row of trees", "a market square", "a tram stop", "a courtyard", "a park", "a hillside"),
    "team": ("design", "sales", "finance", "marketing", "events", "facilities", "translation"),
    "day": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday"),
    "plant": ("a fern", "a small palm", "a pot of ivy", "a cactus", "an orchid", "a lemon tree"),
}
_ROOMS = ("Alder", "Heron", "Meadow", "Juniper", "Otter", "Willow", "Linden", "Finch", "Clover", "Hazel", "Wren")
_FACTS_PER_ROOM = 5


def placebo_for(prompt: str) -> str:
    """Whole sentences, within a few words of the prompt's length in bytes."""
    room, pieces = len(prompt.encode()), list[str]()
    for sentence in _sentences():
        if pieces and len(sentence) > room:
            endings = ("", sentence, *(f" {closing}" for closing in _CLOSINGS))
            pieces.append(min(endings, key=lambda ending: abs(len(ending) - room)))
            break
        pieces.append(sentence)
        room -= len(sentence)
    return "".join(pieces).strip()


def _sentences() -> Iterator[str]:
    """Each with the white space before it. Hashes make the choices, so the text is the same on every Python."""
    yield from (f" {sentence}" for sentence in _OPENING)
    for n in count():
        building, place = divmod(n, len(_ROOMS))
        yield f"\n\nThe {_ROOMS[place]} room is on floor {place % 4 + 1} of building {building + 1}."
        for fact in sorted(_FACTS, key=lambda fact: digest(n, fact))[:_FACTS_PER_ROOM]:
            chosen = {key: words[int(digest(n, fact, key), 16) % len(words)] for key, words in _WORDS.items()}
            yield f" {fact.format_map(chosen)}"
