"""A Pydantic AI agent served by FastA2A. Usage: python fasta2a_agent.py PORT"""

import sys

import uvicorn
from fasta2a.pydantic_ai import agent_to_a2a
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

port = int(sys.argv[1])
agent = Agent(TestModel(custom_output_text="A rook walks into a crowbar"), name="Comedian")
app = agent_to_a2a(agent, url=f"http://localhost:{port}", description="Tells a joke")
uvicorn.run(app, port=port, log_level="warning")
