import { type Question, readAnswer } from '#routing';
import type { RunContext } from '../run-state/run-context.js';
import { type Decision, type PlannedIntent, type Recorded, WHOLE } from '../run-state/run-record.js';
import type { CallerRouting } from './request-router.js';

/** Puts the router's questions to the caller, one at a time. Nothing runs until all are settled. */
export async function clarify(
  run: RunContext,
  decision: Decision,
  route: (text: string) => Promise<CallerRouting>,
): Promise<Decision> {
  const selected = [...decision.selected];
  const open = [...decision.questions];
  let { missingScopes } = decision;
  for (let round = 1, question; (question = open.shift()); round++) {
    const asked = question;
    const { text } = await run.ask(String(round), asked.text);
    const reading = await run.record('reading', String(round), () => read(asked, text, round, route));
    selected.push(...reading.selected);
    open.unshift(...reading.questions);
    missingScopes ??= reading.missingScopes;
  }
  return run.record('plan', WHOLE, () => {
    const plan = { ...decision, selected: runnable(selected), questions: [], missingScopes };
    run.task.audit('routing.clarified', { selected: plan.selected.map(({ agent, skill }) => `${agent}/${skill}`) });
    return plan;
  });
}

/** An answer that picks nothing may be a new request. If it is not that either, the question stands. */
async function read(
  question: Question,
  answer: string,
  round: number,
  route: (text: string) => Promise<CallerRouting>,
): Promise<Recorded['reading']> {
  const picked = readAnswer(question, answer);
  if (picked) return { selected: picked === 'declined' ? [] : [picked], questions: [] };
  const { selected, questions, missingScopes } = await route(answer);
  if (selected.length + questions.length === 0 && !missingScopes) return { selected: [], questions: [question] };
  return {
    missingScopes,
    selected: selected.map((intent) => renamed(intent, round)),
    questions: questions.map(({ text, options }) => ({ text, options: options.map((one) => renamed(one, round)) })),
  };
}

/** Ids are unique only within one routing. */
function renamed<Intent extends PlannedIntent>(intent: Intent, round: number): Intent {
  const rename = (id: string) => `reply${round}_${id}`;
  const text = intent.needs.reduce((text, id) => text.replaceAll(`{{${id}}}`, `{{${rename(id)}}}`), intent.text);
  return { ...intent, id: rename(intent.id), needs: intent.needs.map(rename), text };
}

/** Puts each intent after those that it needs, and leaves out any that needs one which was declined. */
function runnable(intents: PlannedIntent[]): PlannedIntent[] {
  const placed = new Map<string, PlannedIntent>();
  const isReady = ({ id, needs }: PlannedIntent) => !placed.has(id) && needs.every((need) => placed.has(need));
  for (let next = intents.find(isReady); next; next = intents.find(isReady)) placed.set(next.id, next);
  return [...placed.values()];
}
