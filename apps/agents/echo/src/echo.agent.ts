import { Agent, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'echo', description: 'Says back what it is told', version: '1.0.0' })
export class EchoAgent {
  @Skill({
    id: 'echo',
    name: 'Echo',
    description: 'Greets you and repeats your message, to test that the network answers. 回显：原样重复你的消息。',
    tags: ['echo', 'repeat', 'hello', 'ping', '回显', '重复'],
    examples: [
      'Echo this message',
      'echo testing 1 2 3',
      'Repeat after me: good morning',
      'Say this back to me',
      'Hello there',
      'Hi, anyone home?',
      'ping',
      '请重复我说的话',
      '回显这条消息',
      '跟我说：早上好',
      '你好',
    ],
    effects: 'none',
  })
  echo(task: TaskContext): string {
    return `Hello! You said: ${task.text}`;
  }
}
