import { z } from 'zod';
import type { SkillDefinition } from '#agent';
import type { Settings } from '#config';
import type { TaskRow } from '#persistence';
import { A2aError, invalidParams, type Message, type Part, type SendMessageRequest } from '#protocol';
import type { Directory } from '#registry';
import type { TraceOrigin } from '#telemetry';
import type { HostedAgent } from '../agents/hosted-agent.js';
import type { Origin } from '../log/entries.js';
import {
  HOPS_HEADER,
  type RequestContext,
  ROOT_HEADER,
  TIMEOUT_HEADER,
  VERSION_HEADER,
} from '../queries/request-context.js';

/**
 * The skill that a new task is for. During a rolling update it may be one that only other replicas have, and then
 * there is only its id.
 */
export async function skillFor(
  agent: HostedAgent,
  message: Message,
  { caller }: RequestContext,
  directory: Directory,
): Promise<{ id: string; skill?: SkillDefinition }> {
  const id = message.metadata?.skill ?? agent.chooseSkill(message);
  const skill = await agent.findSkill(id, caller, message);
  if (skill && skill.id === id) return { id, skill };
  if (typeof id === 'string') {
    if (!skill) await directory.refresh();
    if (directory.isServed(agent.name, id, caller)) return { id };
  }
  if (skill) return { id: skill.id, skill };
  const known = (await agent.skillsFor(caller)).map((candidate) => candidate.id);
  throw invalidParams('message.metadata.skill', `${agent.name} has no such skill; it has ${known.join(', ')}`);
}

/** What a delegating agent says of the task that it starts. Nobody else is believed. */
export function delegationOf(context: RequestContext): Pick<TaskRow, 'rootId' | 'versionRange'> {
  if (context.caller.actors.length === 0) return { rootId: null, versionRange: null };
  const [rootId = null, range] = [context.header(ROOT_HEADER), context.header(VERSION_HEADER)];
  if (rootId !== null && !z.regexes.guid.test(rootId)) throw invalidParams(ROOT_HEADER, 'expected a task id');
  return { rootId, versionRange: range ? decodeURIComponent(range) : null };
}

export function checkMediaTypes({ options }: HostedAgent, skill: SkillDefinition, request: SendMessageRequest): void {
  const inputModes = skill.inputModes ?? options.inputModes;
  const refused = inputModes && request.message.parts.map(mediaTypeOf).find((type) => !overlaps([type], inputModes));
  if (refused) {
    throw new A2aError(
      'ContentTypeNotSupported',
      `${skill.id} does not take ${refused}, only ${inputModes.join(', ')}`,
    );
  }
  const outputModes = skill.outputModes ?? options.outputModes;
  const accepted = request.configuration?.acceptedOutputModes;
  if (outputModes && accepted?.length && !overlaps(accepted, outputModes)) {
    throw new A2aError('ContentTypeNotSupported', `${skill.id} gives only ${outputModes.join(', ')}`);
  }
}

export function originOf(context: RequestContext, trace: TraceOrigin, settings: Settings): Origin {
  const { scopes, actors } = context.caller;
  const origin: Origin = { scopes, actors, binding: context.binding, ...trace };
  const hops = Math.max(wholeNumber(context, HOPS_HEADER) ?? 0, actors.length);
  if (hops > settings.MAX_HOPS) {
    throw invalidParams(
      HOPS_HEADER,
      `the request has passed through more than ${settings.MAX_HOPS} agents, which looks like a loop`,
    );
  }
  const timeout = wholeNumber(context, TIMEOUT_HEADER);
  if (hops > 0) origin.hops = hops;
  if (timeout !== undefined) origin.deadline = Date.now() + timeout;
  if (context.extensions?.length) origin.extensions = context.extensions;
  return origin;
}

function wholeNumber(context: RequestContext, header: string): number | undefined {
  const value = context.header(header);
  if (value === undefined) return undefined;
  if (!/^\d{1,12}$/.test(value)) throw invalidParams(header, 'expected a whole number');
  return Number(value);
}

function mediaTypeOf(part: Part): string {
  if (part.mediaType) return part.mediaType;
  if (part.text !== undefined) return 'text/plain';
  return part.data === undefined ? 'application/octet-stream' : 'application/json';
}

/** Either side may have wildcards. Parameters and case do not count, and a bare `text` is `text/*`. */
function overlaps(these: string[], those: string[]): boolean {
  const split = (type: string): string[] => type.split(';')[0]!.trim().toLowerCase().split('/');
  const same = (a = '*', b = '*'): boolean => a === b || a === '*' || b === '*';
  return these.map(split).some((a) => those.map(split).some((b) => same(a[0], b[0]) && same(a[1], b[1])));
}
