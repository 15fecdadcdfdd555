import {
  agreementIn,
  type Answer,
  CONFIRMATION,
  type Language,
  NOT_CONFIRMED,
  reply,
  type SkillDefinition,
  type TaskContext,
  TaskRejection,
} from '#agent';
import type { Message } from '#protocol';
import { keyOf } from '../log/keys.js';
import type { TaskRecord } from '../log/task-record.js';
import type { GatheredInput } from './skill-input.js';

const WORDING = {
  en: {
    declined: (skill: string) => `All right, I will not go ahead with ${skill}.`,
    cannotAsk: (skill: string) =>
      `${skill} has effects and cannot wait for a confirmation, so it was not run. To run it, name it as the request's skill.`,
  },
  zh: {
    declined: (skill: string) => `好的，不执行 ${skill}。`,
    cannotAsk: (skill: string) =>
      `${skill} 会产生实际影响，又无法等待确认，因此没有执行。如需执行，请在请求中指定该技能。`,
  },
} satisfies Record<Language, unknown>;

/** Whether the skill needs consent that the message does not give by naming it. A router's naming is not the caller's. */
export function lacksConsent({ id, effects, confirm }: SkillDefinition, { metadata }: Message): boolean {
  return effects !== 'none' && confirm !== false && (metadata?.skill !== id || metadata.chosenBy !== undefined);
}

/** Whether a release that asked for no consent accepted the task. Its skill may have acted already, with no record of it. */
export function predatesConsent({ opening }: TaskRecord): boolean {
  return opening.format === undefined;
}

interface Proposal {
  agent: string;
  skill: SkillDefinition;
  request: Answer;
  gathered?: GatheredInput;
  language: Language;
}

/**
 * Shows the caller what would be done, and returns after a yes to exactly that.
 * @throws TaskRejection after a no.
 */
export async function obtainConsent(proposal: Proposal, ask: TaskContext['ask']): Promise<void> {
  const { agent, skill, request, gathered, language } = proposal;
  const wording = WORDING[language];
  const label = `"${skill.name ?? skill.id}" (${agent}/${skill.id})`;
  // A bare message cannot wait, so asking ends its task, with these words as the whole answer.
  if (skill.answers === 'message') await ask(wording.cannotAsk(label));

  const input = gathered && (JSON.parse(toJson(gathered.input)) as object);
  const fields = Object.entries(input ?? {}).map(([field, value]) => `${field}: ${toJson(value)}`);
  const shown = fields.length > 0 ? fields.join('\n') : toJson(request.text);
  const question = reply(CONFIRMATION[language](label, shown), {
    confirm: { agent, skill: skill.id, ...(fields.length > 0 ? { input } : { text: request.text }) },
  });
  // The fields as given, since a schema's default may differ between executions.
  const subject = keyOf(skill.id, toJson(gathered?.given ?? {}));
  for (let round = 0; ; round++) {
    const agrees = agreementIn(await ask(question, { key: `consent#${subject}#${round}` }));
    if (agrees) return;
    if (agrees === false) throw new TaskRejection(wording.declined(label), { code: NOT_CONFIRMED });
  }
}

const toJson = (value: unknown): string =>
  JSON.stringify(value, (_key, each: unknown) => (typeof each === 'bigint' ? String(each) : each));
