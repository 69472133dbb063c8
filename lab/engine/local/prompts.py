"""From messages to tokens. Only the template can write a control token; in a message, one stays text."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from lab.engine.local.native.vocabulary import Vocabulary
from lab.engine.local.template import Template
from lab.engine.types import Message

_BREAK = "\ud800"
"""Marks where tokenising starts afresh. A lone surrogate is in no text that was decoded from bytes."""


class Prompts:
    def __init__(self, vocabulary: Vocabulary, source: str | None) -> None:
        self._vocabulary = vocabulary
        bos, eos = (vocabulary.decode([token]) if token >= 0 else "" for token in (vocabulary.bos, vocabulary.eos))
        self.template = Template(source, bos, eos)
        control, defined = vocabulary.special_texts()
        # User-defined tokens include plain ones, such as runs of spaces; those that the template writes are structure.
        structural = [text for text in defined if text[:1] in "<[" and text in (source or "")]
        self._special = regex.compile(r"(?=\L<texts>).", texts=[t for t in (*control, *structural) if len(t) > 1])
        self._control = regex.compile(r"\L<texts>", texts=[text for text in control if text] or [_BREAK])
        self._newline = vocabulary.encode("\n")
        self._defused = lru_cache(maxsize=1024)(self._defuse)
        self._encoded = lru_cache(maxsize=1024)(self._encode)

    def tokens(self, messages: Sequence[Message], lead: str = "") -> list[int]:
        """The prompt, and then `lead` as the start of the reply."""
        text = self.template.render([Message(m.role, self._defused(m.content)) for m in messages]) + self._defused(lead)
        # Tokens never span a control token, so the turns that many prompts share are each tokenised once.
        cuts = [0, *(found.start() for found in self._control.finditer(text)), len(text)]
        tokens = [token for start, end in pairwise(cuts) for token in self._encoded(text[start:end])]
        if self._vocabulary.adds_bos and tokens[:1] != [self._vocabulary.bos]:
            tokens.insert(0, self._vocabulary.bos)
        return tokens

    def _defuse(self, text: str) -> str:
        return self._special.sub(lambda found: found[0] + _BREAK, text) if self._special.named_lists["texts"] else text

    def _encode(self, text: str) -> list[int]:
        first, *rest = text.split(_BREAK)
        tokens = self._vocabulary.encode(first)
        for part in rest:
            # SentencePiece puts a space before any text. Behind a newline that is then dropped, it adds none.
            led = self._vocabulary.encode("\n" + part)
            size = len(self._newline)
            tokens += led[size:] if led[:size] == self._newline else self._vocabulary.encode(part)
        return tokens
