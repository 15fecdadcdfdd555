import type { DurableTask } from '../src/tools.js';

/** Records steps as the runtime does: once, as JSON. Using it again is a rerun. */
export function recordingTask(call: DurableTask['call'] = () => Promise.reject(new Error('No peers'))): DurableTask {
  const steps = new Map<string, string>();
  return {
    signal: new AbortController().signal,
    call,
    async step(key, work) {
      if (!steps.has(key)) steps.set(key, JSON.stringify(await work(key)));
      return JSON.parse(steps.get(key)!);
    },
  };
}
