import type { Answer, AskOptions, Content, Output, SkillDefinition, TaskContext } from '#agent';
import type { Message } from '#protocol';
import type { HostedAgent } from '../agents/hosted-agent.js';
import type { TaskRecord } from '../log/task-record.js';
import { lacksConsent, obtainConsent, predatesConsent } from './consent.js';
import type { FieldExtractor } from './field-extractor.js';
import { type GatheredInput, gatherInput } from './skill-input.js';

export interface PreparationSources {
  agent: HostedAgent;
  extractor: FieldExtractor;
  /** The message that started the task. */
  request: Answer;
  record: TaskRecord;
  /** Unlike `task.ask`, it works whatever the skill's effects, since none of the skill's own code has run. */
  ask(question: Output, options?: AskOptions): Promise<Answer>;
  previousResult(): Promise<Content | undefined>;
}

export function needsPreparing(skill: SkillDefinition, message: Message): boolean {
  return skill.input !== undefined || lacksConsent(skill, message);
}

/** All that comes before a skill's own code: its input is gathered, and if words led here, the caller confirms. */
export async function prepare(
  task: TaskContext<unknown>,
  skill: SkillDefinition,
  sources: PreparationSources,
): Promise<{ input: unknown; inferred: string[] }> {
  const { agent, request, record } = sources;
  const { message } = request;
  const gathered = skill.input && (await inputOf(task, skill, sources));
  if (lacksConsent(skill, message) && !predatesConsent(record)) {
    const routed = message.metadata?.chosenBy !== undefined && message.metadata.chosenBy !== 'agent';
    if (routed || gathered?.fromWords || agent.choseByWords(skill, message)) {
      const proposal = { agent: agent.name, skill, request, gathered, language: task.language };
      await obtainConsent(proposal, (question, options) => sources.ask(question, options));
    }
  }
  return gathered ?? { input: undefined, inferred: [] };
}

async function inputOf(
  task: TaskContext<unknown>,
  skill: SkillDefinition,
  sources: PreparationSources,
): Promise<GatheredInput> {
  const { extractor } = sources;
  const { language, timeZone } = task;
  const schema = skill.input!;
  return gatherInput(skill, sources.request, {
    setting: { language, timeZone, previous: skill.remembers ? await sources.previousResult() : undefined },
    ask: (question, key) => sources.ask(question, { key }),
    extract: extractor.available
      ? (key, text, { known, now }) =>
          task.step(key, () => extractor.extract({ schema, text, known, now, timeZone, signal: task.signal }), {
            effects: 'none',
          })
      : undefined,
  });
}
