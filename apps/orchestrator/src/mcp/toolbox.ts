import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '#auth';
import type { DirectorySkill } from '#registry';
import { ORCHESTRATOR } from '../names.js';
import { type Offer, RoutableSkills } from '../planning/routable-skills.js';
import { type Ask, filesField } from '../runs/requests.schemas.js';
import { inputFieldsOf } from '../workflows/definition/workflow.js';
import type { SavedWorkflow } from '../workflows/saved-workflow.js';
import { WorkflowCatalog } from '../workflows/workflow-catalog.js';

/** A tool as it is listed, and the request to the orchestrator that its arguments stand for. */
export interface Offered {
  tool: Tool;
  /** @throws ZodError. A skill's own schema is left to its agent, which asks for what is missing. */
  requestOf: (args: Record<string, unknown>) => Omit<Ask, 'wait'>;
}

type ObjectSchema = Tool['inputSchema'];

export const ANSWER_TOOL = 'answer_question';

const words = z.strictObject({
  text: z.string().regex(/\S/, 'is blank').describe('In plain words.'),
  files: filesField,
});

const OWN_TOOLS = [
  inWords(
    {
      name: 'ask',
      description:
        'Finds the agents for a request in plain words, and gives their answer. Use it when no other tool fits.',
    },
    words.extend({ contextId: z.string().optional().describe('Continues the conversation of an earlier result.') }),
  ),
  inWords(
    {
      name: ANSWER_TOOL,
      description: "Gives the user's answer to a question that another tool's result asked, and continues that task.",
    },
    words.extend({ taskId: z.string().describe('From the result that asked.') }),
  ),
];

/** The skills and workflows that a caller may use, as MCP tools. */
@Injectable()
export class Toolbox {
  /** The offers are one array until something changes. */
  private readonly byOffers = new WeakMap<readonly Offer[], Map<string, Offered>>();

  constructor(
    private readonly routable: RoutableSkills,
    private readonly catalog: WorkflowCatalog,
  ) {}

  async of(caller: Caller): Promise<ReadonlyMap<string, Offered>> {
    const { usable } = await this.routable.of(caller);
    let tools = this.byOffers.get(usable);
    if (!tools) {
      const workflowSet = await this.catalog.of(caller.tenant);
      const skills = usable.map((offer) => {
        const saved = offer.agent === ORCHESTRATOR ? workflowSet.get(offer.skill) : undefined;
        return skillTool(saved ? { ...offer, inputSchema: workflowSchema(saved) } : offer);
      });
      tools = new Map([...OWN_TOOLS, ...skills].map((offered) => [offered.tool.name, offered]));
      this.byOffers.set(usable, tools);
    }
    return tools;
  }
}

function skillTool(offer: Offer & Partial<Pick<DirectorySkill, 'inputSchema' | 'outputSchema'>>): Offered {
  const { agent, name: title, description, effects, inputSchema, outputSchema } = offer;
  const skill = `${agent}/${offer.skill}`;
  const about = {
    name: toolName(agent, offer.skill),
    title,
    description,
    annotations: { readOnlyHint: effects === 'none' },
    outputSchema: isObjectSchema(outputSchema) ? outputSchema : undefined,
  };
  if (!isObjectSchema(inputSchema)) {
    // It may take words or nothing at all, and a message needs at least one part.
    const { tool, requestOf } = inWords(about, words.partial());
    return {
      tool,
      requestOf: (args) => ({ ...requestOf(args), skill, data: (args.text ?? args.files) ? undefined : {} }),
    };
  }
  return { tool: { ...about, inputSchema }, requestOf: (data) => ({ skill, data }) };
}

function inWords(about: Omit<Tool, 'inputSchema'>, input: z.ZodType<Omit<Ask, 'wait'>>): Offered {
  return {
    tool: { ...about, inputSchema: z.toJSONSchema(input, { io: 'input' }) as ObjectSchema },
    requestOf: (args) => input.parse(args),
  };
}

/** Models take names of up to 64 letters, digits, `_` and `-`. One that had to be changed is kept apart by a digest. */
export function toolName(agent: string, skill: string): string {
  const name = `${agent}__${skill}`;
  if (/^[\w-]{1,64}$/.test(name) && name.lastIndexOf('__') === name.indexOf('__')) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${hash('sha256', `${agent}/${skill}`).slice(0, 8)}`;
}

/** A client refuses the whole list over one malformed schema, and a foreign agent's card may hold anything. */
const objectSchema = z.looseObject({
  type: z.literal('object'),
  properties: z.record(z.string(), z.looseObject({})).optional(),
  required: z.array(z.string()).optional(),
});
const isObjectSchema = (schema: unknown): schema is ObjectSchema => objectSchema.safeParse(schema).success;

/** A workflow that reads no field of its input is given words. */
function workflowSchema({ workflow }: SavedWorkflow): DirectorySkill['inputSchema'] {
  const fields = inputFieldsOf(workflow);
  if (fields.length === 0) return undefined;
  const required = fields.filter(([, field]) => field.default === undefined).map(([name]) => name);
  return { type: 'object', properties: Object.fromEntries(fields), required };
}
