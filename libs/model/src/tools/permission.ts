import { agreementIn, CONFIRMATION, type Duration, reply } from '#agent';
import type { DurableTask } from '../contract/durable-task.js';

/** Whose leave a call of a tool needs. With both, the caller is asked first. */
export interface Permission {
  /** The caller's yes. */
  confirm?: boolean;
  /** The approval of someone else, who has this scope. */
  approval?: { scope: string; timeout?: Duration };
}

/** Asks for leave to make the call with this key. Gives what to tell the model, if it is refused. */
export async function refusalOf(
  task: DurableTask,
  key: string,
  call: { tool: string; input: unknown },
  { confirm, approval }: Permission,
): Promise<string | undefined> {
  for (let round = 1; confirm; round++) {
    const question = reply(CONFIRMATION[task.language](call.tool, JSON.stringify(call.input)), { confirm: call });
    const agrees = agreementIn(await task.ask(question, { key: `${key}/confirm#${round}` }));
    if (agrees === false) return 'The user said no, so it was not done';
    if (agrees) break;
  }
  if (!approval) return undefined;
  const text = `Allow the tool ${call.tool}?`;
  const { outcome, comment } = await task.approval(`${key}/approval`, { text, data: call, ...approval });
  return outcome === 'approved'
    ? undefined
    : `It was not done: its approval ${outcome === 'denied' ? 'was denied' : 'expired'}${comment ? ` (${comment})` : ''}`;
}
