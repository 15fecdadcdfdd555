import { Content, languageOf } from '#agent';
import type { CallRecord, StatusEntry, StepIdentity } from './entries.js';
import { statusEntry } from './status.js';
import type { TaskRecord } from './task-record.js';

const MOST_LINES = 20;
const LONGEST_LINE = 500;

const WORDING = {
  en: {
    done: 'Done before that:',
    begun: 'Under way, and perhaps done:',
    undoing: 'What can be undone is being undone.',
  },
  zh: { done: '此前已完成：', begun: '已开始，可能已完成：', undoing: '可撤销的操作正在撤销。' },
};

/** The effects that a task has had, and those that it began and did not see end: a line for each. */
export function effectsOf({ replayEntries, calls }: TaskRecord, alreadySaid = ''): { done: string[]; begun: string[] } {
  const steps = new Map<string, StepIdentity & { type: string }>();
  for (const entry of replayEntries) if ('effect' in entry && entry.effect) steps.set(entry.key, entry);
  const keysOf = (type: string) => [...steps.values()].filter((step) => step.type === type).map(({ key }) => key);
  const [done, begun] = [keysOf('step'), keysOf('step-started')];

  for (const call of calls.values()) {
    if (!hasEffects(call)) continue;
    const { text } = new Content(call.parts ?? []);
    if (call.state === 'working') begun.push(call.skill);
    else if (call.state !== 'completed') done.push(...(call.done ?? []).map((line) => `${call.skill}: ${line}`));
    else if (!text || !alreadySaid.includes(text)) done.push(text ? `${call.skill}: ${text}` : call.skill);
  }
  return { done: shortened(done), begun: shortened(begun) };
}

/** Adds those effects to the status with which a task fails or is canceled, so that its caller learns of them. */
export function withEffects(record: TaskRecord, status: StatusEntry): StatusEntry {
  const { parts = [], metadata } = status.message ?? {};
  const effects = effectsOf(record, new Content(parts).text);
  const wording = WORDING[languageOf(new Content(record.opening.message.parts).text)];
  const lines = (['done', 'begun'] as const).flatMap((kind) =>
    effects[kind].length > 0 ? [wording[kind], ...effects[kind].map((line) => `- ${line}`)] : [],
  );
  if (lines.length === 0) return status;
  if (record.replayEntries.some((entry) => 'undo' in (entry.type === 'call' ? entry.call : entry)))
    lines.push(wording.undoing);
  return statusEntry(record.row, status.state, [...parts, { text: lines.join('\n') }], metadata);
}

/** Whether the call went to a skill that can change the world outside its task. */
export function hasEffects({ attempts, resumes }: CallRecord): boolean {
  const last = attempts.at(-1) ?? resumes;
  return last !== undefined && last.effects !== 'none';
}

function shortened(lines: string[]): string[] {
  const kept = lines
    .slice(0, MOST_LINES)
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line));
  return lines.length > MOST_LINES ? [...kept, `… +${lines.length - MOST_LINES}`] : kept;
}
