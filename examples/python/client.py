"""Sends a text to a Rookery agent, and prints the answer as it is streamed.

Usage: ROOKERY_TOKEN=... python client.py AGENT_URL TEXT
"""

import asyncio
import os
import sys

import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_stream_response_text, new_text_message
from a2a.types import Role, SendMessageRequest


async def ask(url: str, text: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['ROOKERY_TOKEN']}"}
    async with httpx.AsyncClient(headers=headers, timeout=60) as http:
        client = await create_client(url, ClientConfig(httpx_client=http))
        request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
        async for event in client.send_message(request):
            if answer := get_stream_response_text(event):
                print(answer)


if __name__ == "__main__":
    if len(sys.argv) != 3 or "ROOKERY_TOKEN" not in os.environ:
        sys.exit(__doc__)
    asyncio.run(ask(*sys.argv[1:]))
