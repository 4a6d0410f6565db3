"""Noticing a server that drops part of a conversation in silence, as Ollama does."""

from collections.abc import Hashable, Sequence

from curiogym.envs.core.turn import Message
from curiogym.errors import EpisodeError

FEWEST_TOKENS_A_WORD = 0.75  # English takes about 1.3, and no tokenizer in use takes under 1
SMALLEST_CONTEXT = 1000  # tokens


class TruncationWatch:
    """Each new word must add to the server's count of prompt tokens. One episode has one watch."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[int, int, int]] = {}  # messages, words and tokens
        self._counts_whole_prompts = False

    def see(self, messages: Sequence[Message], tokens: int, kind: Hashable) -> None:
        """Only requests of one `kind` are compared: a schema or a tokenizer moves the count too."""
        if not tokens:
            return
        words = sum(len(message["content"].split()) for message in messages)
        if len(messages) <= 2:  # a new context
            self._last.clear()
        length, words_before, tokens_before = self._last.get(kind, (0, 0, 0))
        self._last[kind] = len(messages), words, tokens
        if tokens - tokens_before >= FEWEST_TOKENS_A_WORD * (words - words_before):
            self._counts_whole_prompts |= length > 0
        # A count that has never followed the conversation may leave out what was cached.
        elif self._counts_whole_prompts if length else tokens >= SMALLEST_CONTEXT:
            raise EpisodeError(
                "the conversation has outgrown the model's context: the server read no more than "
                f"{tokens} tokens of it, and dropped the rest"
            )
