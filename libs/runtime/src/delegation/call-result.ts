import { CallFailure, type CallResult, Content } from '#agent';
import { copyJson } from '#protocol';
import type { CallRecord } from '../log/entries.js';

/** What a call that has ended gives the skill.
 * @throws CallFailure unless its child completed. */
export function resultOf(record: CallRecord): CallResult {
  const { agent, skill, taskId, contextId } = record.attempts.at(-1) ?? {};
  if (record.error) {
    const { code, message } = record.error;
    throw new CallFailure(message, { code, agent, step: record.key }, record.state === 'rejected');
  }
  return Object.assign(new Content(copyJson(record.parts ?? [])), {
    agent: agent!,
    skill: skill!,
    taskId,
    contextId,
  });
}
