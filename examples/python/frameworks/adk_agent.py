"""A Google ADK agent whose tool needs a confirmation. Usage: python adk_agent.py PORT"""

import sys

import uvicorn
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import Agent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.tools import FunctionTool
from google.genai import types

refunded = []


def refund(order: str) -> dict:
    """Refunds an order."""
    refunded.append(order)
    return {"refunded": order}


class ScriptedModel(BaseLlm):
    """Thinks, then calls the tool if it is asked for a refund, and otherwise says what has been refunded."""

    async def generate_content_async(self, llm_request, stream=False):
        request = llm_request.contents[-1].parts[-1].text or ""
        if request.startswith("Refund"):
            part = types.Part.from_function_call(name="refund", args={"order": request.split()[-1]})
        else:
            part = types.Part(text=f"Refunded so far: {', '.join(refunded) or 'nothing'}")
        thought = types.Part(text="Let me think about this.", thought=True)
        yield LlmResponse(content=types.Content(role="model", parts=[thought, part]))


root_agent = Agent(
    name="refunds",
    description="Lists the money paid back to customers",
    model=ScriptedModel(model="scripted"),
    tools=[FunctionTool(refund, require_confirmation=True)],
)

port = int(sys.argv[1])
uvicorn.run(to_a2a(root_agent, port=port), port=port, log_level="warning")
