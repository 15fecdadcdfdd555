import { TaskArtifactUpdateEvent, Task, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor } from '@a2a-js/sdk/server';

/** The fewest events that make a task with an artifact: the task, its chunks, and its end. Without chunks, the artifact is the message's parts. */
function executorOf(chunksFor: (input: unknown) => string[] | undefined): AgentExecutor {
  return {
    async execute({ taskId, contextId, userMessage }, bus) {
      const status = (state: string) => ({ state, timestamp: new Date().toISOString() });
      const task = Task.fromJSON({ id: taskId, contextId, status: status('TASK_STATE_SUBMITTED') });
      bus.publish(AgentEvent.task({ ...task, history: [userMessage] }));
      const chunks = chunksFor(userMessage.parts[0]?.content?.value);
      if (!chunks) {
        const update = TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact: { artifactId: 'result' } });
        update.artifact!.parts = userMessage.parts;
        bus.publish(AgentEvent.artifactUpdate(update));
      }
      for (const [index, text] of chunks?.entries() ?? []) {
        const artifact = { artifactId: 'result', parts: [{ text }] };
        const update = { taskId, contextId, artifact, append: index > 0, lastChunk: index === chunks!.length - 1 };
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
      }
      const end = { taskId, contextId, status: status('TASK_STATE_COMPLETED') };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(end)));
      bus.finished();
    },
    cancelTask: () => Promise.reject(new Error('These tasks end as soon as they start.')),
  };
}

export const executors = {
  echo: executorOf((text) => [`Hello! You said: ${text as string}`]),
  probe: executorOf((data) => {
    const { script } = data as { script?: { chunks: number } };
    return script && Array.from({ length: script.chunks }, (_, index) => `${index + 1},`);
  }),
};
