"""One request on its way to a reply: its tokens so far, its constraint and its random numbers."""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat, takewhile

import numpy as np

from lab.engine.local.cache import Logits
from lab.engine.local.native.vocabulary import Grammar, Vocabulary
from lab.engine.local.prompts import Prompts
from lab.engine.local.sampler import draw, sample, top_k
from lab.engine.types import Choice, Reply, Request, Sampling, Schema
from lab.errors import RunFailed

_LIKELIEST_WITHOUT_TOP_K = 256
"""How many tokens are held against a schema first, where top-k is off."""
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

    def next_token(self, logits: Logits, sampled: int, sampling: Sampling, uniform: float) -> int:
        """`sampled` was drawn from these logits as if there were no constraint."""
        return sampled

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

    def next_token(self, logits: Logits, sampled: int, sampling: Sampling, uniform: float) -> int:
        """The whole vocabulary is slow to check, so it is tried only if none of the likeliest tokens fits."""
        [likeliest] = top_k(logits[None], sampling.top_k or _LIKELIEST_WITHOUT_TOP_K)
        fitting = likeliest[self._grammar.allows(likeliest)]
        if not len(fitting):
            fitting = np.flatnonzero(self._grammar.allows(np.arange(self._vocabulary.size)))
        return draw(logits[None], fitting[None], sampling, [uniform])[0]

    def accept(self, token: int) -> None:
        self._grammar.accept(token)
        super().accept(token)


class _ChoiceGeneration(Generation):
    """It starts where the words' tokens part, and ends as soon as one word is left."""

    def __init__(self, request: Request, options: dict[str, list[int]], vocabulary: Vocabulary) -> None:
        super().__init__(request, common_start(list(options.values())), vocabulary)
        self._options = options

    def next_token(self, logits: Logits, sampled: int, sampling: Sampling, uniform: float) -> int:
        return max(sorted(map(self._next, self._options)), key=lambda token: logits[token])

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
        uniforms = [generation.random.random() for generation in generations]
        shares = min(self._threads, 1 + logits.size // _LOGITS_PER_THREAD, len(logits))
        spread = map if shares == 1 else self._pool.map
        try:
            split = (share.tolist() for share in np.array_split(uniforms, shares))
            drawn = spread(sample, np.array_split(logits, shares), repeat(self._sampling), split)
            for generation, row, token, uniform in zip(generations, logits, chain(*drawn), uniforms, strict=True):
                if not generation.reply:
                    generation.accept(generation.next_token(row, token, self._sampling, uniform))
        except FloatingPointError:
            raise RunFailed("The model's logits are not numbers, so its file is damaged. Download it again.") from None
