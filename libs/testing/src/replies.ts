import { Content, joinChunks } from '#agent';
import { type Part, type SendMessageResponse, stateOf, type Task, type TaskState } from '#protocol';

/** An agent's answer. `text` and `data` are those of its artifacts, or of its status message if it has none. */
export class Reply<Data = unknown> extends Content<Data> {
  readonly state: TaskState;
  /** Unset when the agent answered with a bare message. */
  readonly task?: Task;
  readonly taskId?: string;
  readonly contextId?: string;
  /** The text of the status message: a question, the reason for a failure, or closing words. */
  readonly statusText: string;

  constructor(response: SendMessageResponse) {
    super(partsIn(response));
    this.task = 'task' in response ? response.task : undefined;
    this.taskId = this.task?.id;
    this.contextId = ('task' in response ? response.task : response.message).contextId;
    this.state = this.task ? stateOf(this.task.status.state) : 'completed';
    this.statusText = new Content(this.task?.status.message?.parts ?? []).text;
  }
}

function partsIn(response: SendMessageResponse): Part[] {
  if ('message' in response) return response.message.parts;
  const { artifacts, status } = response.task;
  return artifacts?.length ? artifacts.flatMap(({ parts }) => joinChunks(parts)) : (status.message?.parts ?? []);
}
