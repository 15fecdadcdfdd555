import { joinChunks } from '#agent';
import type { Part, Task } from '#protocol';

export interface PromptMessage {
  role: 'user' | 'assistant';
  /** An object is sent as JSON. */
  content: string | object;
}

/** Each earlier task as what its caller said, the questions in between, and its answer. Progress is left out. */
export function exchangesIn(tasks: Task[]): PromptMessage[][] {
  return tasks.map(({ history = [], artifacts = [], status }) => {
    const said = history.filter(({ role }, index) => role === 'ROLE_USER' || history[index + 1]?.role === 'ROLE_USER');
    const answer = [...artifacts.flatMap(({ parts }) => joinChunks(parts)), ...(status.message?.parts ?? [])];
    const messages: PromptMessage[] = [
      ...said.map(({ role, parts }): PromptMessage => ({
        role: role === 'ROLE_USER' ? 'user' : 'assistant',
        content: wordsOf(parts),
      })),
      { role: 'assistant', content: wordsOf(answer) },
    ];
    return messages.filter(({ content }) => content);
  });
}

/** A file is only named: sending it with every later prompt would be paid for each time. */
function wordsOf(parts: Part[]): string {
  return parts
    .map(({ text, data, filename }) => text ?? JSON.stringify(data === undefined ? { file: filename ?? '' } : data))
    .filter(Boolean)
    .join('\n');
}
