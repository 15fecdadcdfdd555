"""Sends a text to a Rookery agent, and prints the answer as it is streamed. It follows a task that waits for an approval.

Usage: ROOKERY_TOKEN=... python client.py AGENT_URL TEXT [SKILL]
"""

import asyncio
import os
import sys

import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_stream_response_text, new_text_message
from a2a.types import GetTaskRequest, Role, SendMessageRequest, StreamResponse, SubscribeToTaskRequest, TaskState
from a2a.utils.errors import UnsupportedOperationError


def show(event: StreamResponse) -> None:
    if answer := get_stream_response_text(event):
        print(answer, flush=True)


async def ask(url: str, text: str, skill: str = "") -> None:
    headers = {"Authorization": f"Bearer {os.environ['ROOKERY_TOKEN']}"}
    async with httpx.AsyncClient(headers=headers, timeout=60) as http:
        client = await create_client(url, ClientConfig(httpx_client=http))
        request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
        if skill:
            request.message.metadata.update({"skill": skill})
        async for event in client.send_message(request):
            show(event)
        # A stream ends at auth-required, and a subscription goes on from there.
        if event.status_update.status.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            task_id = event.status_update.task_id
            try:
                async for event in client.subscribe(SubscribeToTaskRequest(id=task_id)):
                    show(event)
            except UnsupportedOperationError:
                # The task has ended meanwhile.
                show(StreamResponse(task=await client.get_task(GetTaskRequest(id=task_id))))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or "ROOKERY_TOKEN" not in os.environ:
        sys.exit(__doc__)
    asyncio.run(ask(*sys.argv[1:]))
