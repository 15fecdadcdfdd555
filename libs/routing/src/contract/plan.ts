import type { Intent } from './routing.js';

/** How a plan's step marks the place of an earlier step's result. */
export const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/** The text to send for an intent, given the results of those that it needs, by their ids. */
export function textOf(intent: Pick<Intent, 'text' | 'needs'>, results: Readonly<Record<string, string>>): string {
  const placed = intent.text.replace(PLACEHOLDER, (mark, id: string) =>
    intent.needs.includes(id) ? (results[id] ?? mark) : mark,
  );
  const unplaced = intent.needs.filter((id) => !intent.text.includes(`{{${id}}}`));
  return [placed, ...unplaced.flatMap((id) => results[id] ?? [])].join('\n\n');
}

export const stepId = (number: number): string => `step${number}`;
