import type { Artifact, Message, Part, Task, TaskStatus, WireState } from '#protocol';

/** 0.3's two forms give a task the same fields, and differ in how they write these. */
interface Form {
  part: (part: Part) => object;
  message: (message: Message) => object;
  state: (state: WireState) => string;
}

export function taskWriter(form: Form) {
  const artifact = (given: Artifact) => ({ ...given, parts: given.parts.map(form.part) });
  const status = ({ state, message, timestamp }: TaskStatus) => ({
    state: form.state(state),
    message: message && form.message(message),
    timestamp,
  });
  const task = (given: Task) => ({
    ...given,
    status: status(given.status),
    artifacts: given.artifacts?.map(artifact),
    history: given.history?.map(form.message),
  });
  return { artifact, status, task };
}
