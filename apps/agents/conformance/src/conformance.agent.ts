import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, type AgentHooks, file, type Message, Skill, type TaskContext } from 'rookery';

const DIRECT_REPLY = 'tck-message-response';
const TEXT_FILE = { filename: 'output.txt', mediaType: 'text/plain' };

/** What the 1.0 kit expects after a `messageId` with each prefix. The first match counts, so longer ones come first. */
const ENDINGS: [prefix: string, end: (task: TaskContext) => unknown][] = [
  ['tck-complete-task', (task) => task.closeWith('Hello from TCK')],
  ['tck-artifact-text', (task) => task.emit('Generated text content')],
  ['tck-artifact-file-url', (task) => task.emit(file(new URL('https://example.com/output.txt'), TEXT_FILE))],
  ['tck-artifact-file', (task) => task.emit(file(Buffer.from('tck'), TEXT_FILE))],
  ['tck-artifact-data', (task) => task.emit({ key: 'value', count: 42 })],
  ['tck-stream-', (task) => task.progress().then(() => task.emit('Streamed text content'))],
  ['tck-', () => undefined],
];

/** The 0.3 kit resubscribes to a task that is still at work after 4 s. */
const RESUBSCRIBE = { prefix: 'test-resubscribe-message-id', workMs: 5000 };

@Agent({
  name: 'conformance',
  description: 'Plays the parts that the official A2A test kits expect of an agent. It is for tests only.',
  // The kits send many different requests under one messageId.
  deduplicate: false,
})
export class ConformanceAgent implements AgentHooks {
  chooseSkill({ messageId }: Message): string {
    return messageId.startsWith(DIRECT_REPLY) ? 'reply' : 'perform';
  }

  @Skill({ id: 'perform', description: "Acts on the prefix of each message's id.", effects: 'none' })
  async perform(task: TaskContext): Promise<void> {
    let { messageId } = task.message;
    // The 0.3 kit's messages have no prefix, and must leave the task open.
    while (!messageId.startsWith('tck-') || messageId.startsWith('tck-input-required')) {
      if (messageId.startsWith(RESUBSCRIBE.prefix))
        return sleep(RESUBSCRIBE.workMs, undefined, { signal: task.signal });
      ({ messageId } = (await task.ask('What next?')).message);
    }
    await ENDINGS.find(([prefix]) => messageId.startsWith(prefix))?.[1](task);
  }

  @Skill({ id: 'reply', description: 'Answers with a message, and no task.', effects: 'none', answers: 'message' })
  reply(): string {
    return 'Direct message response';
  }
}
