"""`hf:MODEL`: a transformers model in this process. Only opening it imports torch."""

import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from curiogym.agents.base import AsyncPolicy, Players, Resources
from curiogym.agents.local.options import LocalOptions
from curiogym.envs.core.study import Study
from curiogym.errors import require_extra

SAMPLE = 2**16  # bytes


class LocalAgent(LocalOptions):
    """A hub name, a folder or an adapter's folder; or, from Python, `loaded=(model, tokenizer)`.

    It samples as the options say, whatever the model's own generation config says.
    """

    is_local = True

    def materials(self) -> object:
        """Samples of a folder's weights, which tell one training's from another's."""
        sample = hashlib.sha256()
        files = sorted(Path(self.source).glob("*.safetensors"))
        for path in files:
            with path.open("rb") as file:
                for sixteenth in range(16):
                    file.seek(path.stat().st_size * sixteenth // 16)
                    sample.update(file.read(SAMPLE))
        return sample.hexdigest()[:12] if files else None

    def check(self, study: Study) -> None:
        require_extra("local", "hf:", "torch", "transformers")

    async def open(self, resources: Resources) -> Players:
        from curiogym.agents.local.conversation import Conversation
        from curiogym.agents.local.engine import Engine
        from curiogym.agents.local.loading import load
        from curiogym.agents.local.template import ChatTemplate

        devices = (self.device, str(self.device_map))
        weights = (self.model, devices, self.dtype, self.revision, self.trust_remote_code)
        engine = await resources.once(
            id(self.loaded[0]) if self.loaded else weights,
            lambda: Engine(*(self.loaded or load(self)), self.cache_gb, self.timeout),
        )
        ChatTemplate(engine, self)  # a template that cannot be used stops the run at once

        @asynccontextmanager
        async def player(study: Study) -> AsyncIterator[AsyncPolicy]:
            with engine.cache() as cache:
                yield Conversation(engine, self, cache)

        return player
