"""Calls a Rookery agent with ADK's RemoteA2aAgent. Usage: ROOKERY_TOKEN=... python adk_client.py CARD_URL TEXT"""

import asyncio
import os
import sys

import httpx
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner


async def main(card_url: str, text: str) -> None:
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {os.environ['ROOKERY_TOKEN']}"}, timeout=60) as http:
        agent = RemoteA2aAgent(name="rookery", agent_card=card_url, httpx_client=http)
        for event in await InMemoryRunner(agent=agent).run_debug(text, quiet=True):
            if event.error_message:
                sys.exit(event.error_message)
            if event.content:
                print("".join(part.text or "" for part in event.content.parts if not part.thought))


asyncio.run(main(*sys.argv[1:]))
