import type { Message, Part } from './model.js';

/** Whether there is more in the parts than empty text. */
export function hasContent(parts: Part[] = []): boolean {
  return parts.some(({ text }) => text !== '');
}

/** An answer that came as several messages. Tokens are run together, and whole sentences stay parts of their own. */
export function joinMessages(messages: Message[]): Part[] {
  const joined: Part[] = [];
  let previous = '';
  for (const { parts } of messages) {
    for (const [index, part] of parts.entries()) {
      const last = joined.at(-1);
      const continues = index === 0 && part.text !== undefined && !areSentences(previous, part.text);
      if (continues && last?.text !== undefined && last.mediaType === part.mediaType) last.text += part.text;
      else joined.push({ ...part });
      previous = part.text ?? '';
    }
  }
  return joined;
}

/** A token brings its own white space. Several words that end in a full stop, with none after them, are no token. */
function areSentences(before: string, after: string): boolean {
  return /\S\s\S/.test(before) && /[.!?…:]$/.test(before) && /^\p{Lu}/u.test(after);
}
