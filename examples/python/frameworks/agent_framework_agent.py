"""A Microsoft Agent Framework agent, which answers in a `working` status. Usage: python agent_framework_agent.py PORT"""

import sys

import uvicorn
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface
from agent_framework import Agent, BaseChatClient, ChatResponse, Message
from agent_framework.a2a import A2AExecutor
from starlette.applications import Starlette


class ScriptedModel(BaseChatClient):
    """Always suggests the same dish."""

    async def _inner_get_response(self, *, messages, stream, options, **kwargs):
        return ChatResponse(messages=[Message(role="assistant", contents=["Try a walnut risotto"])])


port = int(sys.argv[1])
card = AgentCard(
    name="Food Agent",
    description="Suggests a recipe for dinner",
    version="1.0.0",
    default_input_modes=["text"],
    default_output_modes=["text"],
    capabilities=AgentCapabilities(streaming=True),
    supported_interfaces=[AgentInterface(url=f"http://localhost:{port}/", protocol_binding="JSONRPC")],
    skills=[],
)
handler = DefaultRequestHandler(
    agent_executor=A2AExecutor(Agent(client=ScriptedModel(), name="Food Agent")),
    task_store=InMemoryTaskStore(),
    agent_card=card,
)
app = Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])
uvicorn.run(app, port=port, log_level="warning")
