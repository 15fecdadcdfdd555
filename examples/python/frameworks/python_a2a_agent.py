"""A python-a2a agent, which asks for a place if it is given none. Usage: python python_a2a_agent.py PORT"""

import sys

from python_a2a import A2AServer, TaskState, TaskStatus, agent, run_server, skill


@agent(name="Tide Agent", description="Provides tide times", version="1.0.0")
class TideAgent(A2AServer):
    @skill(name="Get Tide", description="Get the time of high tide for a harbour", tags=["tide"])
    def get_tide(self, location):
        return f"High tide in {location} is at noon"

    def handle_task(self, task):
        text = (task.message or {}).get("content", {}).get("text", "")
        if " in " in text:
            location = text.split(" in ", 1)[1].strip().rstrip("?.")
            task.artifacts = [{"parts": [{"type": "text", "text": self.get_tide(location)}]}]
            task.status = TaskStatus(state=TaskState.COMPLETED)
        else:
            question = {"role": "agent", "content": {"type": "text", "text": "In which harbour?"}}
            task.status = TaskStatus(state=TaskState.INPUT_REQUIRED, message=question)
        return task


port = int(sys.argv[1])
run_server(TideAgent(url=f"http://localhost:{port}"), host="127.0.0.1", port=port)
