"""A Strands agent with no tools, so that its card has no skills. Usage: python strands_agent.py PORT"""

import sys

from strands import Agent
from strands.models import Model
from strands.multiagent.a2a import A2AServer


class ScriptedModel(Model):
    """Streams one line of verse, a few letters at a time."""

    def get_config(self):
        return {}

    def update_config(self, **model_config):
        pass

    def structured_output(self, *args, **kwargs):
        raise NotImplementedError

    async def stream(self, messages, *args, **kwargs):
        yield {"messageStart": {"role": "assistant"}}
        for token in ["Ro", "oks", " wheel", " over", " the elms"]:
            yield {"contentBlockDelta": {"delta": {"text": token}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn"}}


agent = Agent(name="Poet", description="Writes a poem or a verse", model=ScriptedModel(), callback_handler=None)
A2AServer(agent=agent, port=int(sys.argv[1])).serve(log_level="warning")
