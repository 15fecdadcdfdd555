import { eventually } from 'rookery/testing';
import { expect } from 'vitest';

/** The task, once it is in that state. */
export const reaches = (network, agent, taskId, state, options?) =>
  eventually(async () => {
    const task = await network.getTask(agent, taskId, options);
    expect(task.state).toBe(state);
    return task;
  });

export const errorCodeOf = (reply) => reply.task.status.message?.metadata?.error?.code;
