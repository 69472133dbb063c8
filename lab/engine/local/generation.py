"""One request on its way to a reply: its tokens so far, its constraint and its random numbers."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile

import numpy as np

from lab.engine.local.cache import Logits
from lab.engine.local.native.vocabulary import Grammar, Vocabulary
from lab.engine.local.prompts import Prompts
from lab.engine.local.sampler import Tokens, draw, top_k
from lab.engine.types import Choice, Reply, Request, Sampling, Schema
from lab.errors import RunFailed

_GREEDY = Sampling(temperature=0)
_MOST_THREADS = 8
_LOGITS_PER_THREAD = 2_000_000


class Generation:
    """A free reply. It holds nothing of the cache, so it can be preempted and resumed."""

    def __init__(self, request: Request, prompt: list[int], vocabulary: Vocabulary) -> None:
        self.request = request
        self.tokens = prompt
        self.generated = 0
        self.reply: Reply | None = None
        self.random = random.Random(request.seed)
        self._vocabulary = vocabulary

    def allowed(self, likeliest: Tokens) -> Tokens:
        return likeliest

    def accept(self, token: int) -> None:
        stop = self._vocabulary.ends_turn(token)
        if not stop:
            self.tokens.append(token)
            self.generated += 1
        if stop or self.generated == self.request.max_tokens:
            text = self._vocabulary.decode(self.tokens[len(self.tokens) - self.generated :])
            self.reply = Reply(text, "stop" if stop else "length", self.generated + stop)


class _SchemaGeneration(Generation):
    def __init__(self, request: Request, prompt: list[int], vocabulary: Vocabulary, schema: Schema) -> None:
        super().__init__(request, prompt, vocabulary)
        self._grammar = Grammar(vocabulary, schema.json)

    def allowed(self, likeliest: Tokens) -> Tokens:
        """The whole vocabulary is slow to check, so it is tried only if none of the likeliest tokens fits."""
        fitting = likeliest[self._grammar.allows(likeliest)]
        return fitting if len(fitting) else np.flatnonzero(self._grammar.allows(np.arange(self._vocabulary.size)))

    def accept(self, token: int) -> None:
        self._grammar.accept(token)
        super().accept(token)


class _ChoiceGeneration(Generation):
    """It starts where the words' tokens part, and ends as soon as one word is left."""

    def __init__(self, request: Request, options: dict[str, list[int]], vocabulary: Vocabulary) -> None:
        super().__init__(request, common_start(list(options.values())), vocabulary)
        self._options = options

    def allowed(self, likeliest: Tokens) -> Tokens:
        return np.unique([self._next(word) for word in self._options])

    def accept(self, token: int) -> None:
        self._options = {word: tokens for word, tokens in self._options.items() if self._next(word) == token}
        self.tokens.append(token)
        self.generated += 1
        if len(self._options) == 1:
            self.reply = Reply(next(iter(self._options)), "stop", self.generated)

    def _next(self, word: str) -> int:
        tokens, at = self._options[word], len(self.tokens)
        return tokens[at] if at < len(tokens) else self._vocabulary.eos


def common_start(sequences: Sequence[list[int]]) -> list[int]:
    pairs = zip(min(sequences), max(sequences), strict=False)
    return [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


class Sampler:
    """Starts generations, and gives each its next token."""

    def __init__(self, vocabulary: Vocabulary, prompts: Prompts, sampling: Sampling, threads: int) -> None:
        self._vocabulary, self._prompts, self._sampling = vocabulary, prompts, sampling
        self._threads = min(threads, _MOST_THREADS)
        self._pool = ThreadPoolExecutor(self._threads)

    def start(self, request: Request) -> Generation:
        constraint = request.constraint
        if isinstance(constraint, Choice):
            options = {
                word: self._prompts.tokens(request.messages, constraint.lead + word) for word in constraint.words
            }
            return _ChoiceGeneration(request, options, self._vocabulary)
        prompt = self._prompts.tokens(request.messages)
        if isinstance(constraint, Schema):
            return _SchemaGeneration(request, prompt, self._vocabulary, constraint)
        return Generation(request, prompt, self._vocabulary)

    def advance(self, generations: Sequence[Generation], logits: Logits) -> None:
        """Row n of the logits belongs to generation n. One that has its reply is left alone."""
        shares = np.array_split(logits, min(self._threads, 1 + logits.size // _LOGITS_PER_THREAD, len(logits)))
        spread = map if len(shares) == 1 else self._pool.map
        likeliest = np.vstack(list(spread(partial(top_k, k=self._sampling.top_k), shares)))
        uniforms = [generation.random.random() for generation in generations]
        try:
            tokens = draw(logits, likeliest, self._sampling, uniforms)
        except FloatingPointError:
            raise RunFailed("The model's logits are not numbers, so its file is damaged. Download it again.") from None
        for row, generation in enumerate(generations):
            if generation.reply:
                continue
            if generation.request.constraint:
                allowed = generation.allowed(likeliest[row])[None]
                sampling = _GREEDY if isinstance(generation.request.constraint, Choice) else self._sampling
                [tokens[row]] = draw(logits[row : row + 1], allowed, sampling, [uniforms[row]])
            generation.accept(tokens[row])
