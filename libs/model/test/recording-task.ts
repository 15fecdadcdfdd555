import type { DurableTask } from '../src/contract/durable-task.js';

/** Records steps as the runtime does: once, as JSON. Using it again is a rerun. */
export function recordingTask(
  call: DurableTask['call'] = () => Promise.reject(new Error('No peers')),
  recorded: Record<string, unknown> = {},
): DurableTask {
  const steps = new Map<string, { value?: string; error?: unknown }>(
    Object.entries(recorded).map(([key, value]) => [key, { value: JSON.stringify(value) }]),
  );
  return {
    signal: new AbortController().signal,
    call,
    async step(key, work) {
      const taken = async () => ({ value: JSON.stringify(await work(key)) });
      if (!steps.has(key)) steps.set(key, await taken().catch((error: unknown) => ({ error })));
      const { value, error } = steps.get(key)!;
      if (error) throw error;
      return JSON.parse(value!);
    },
  } as DurableTask;
}
