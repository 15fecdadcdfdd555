import { z } from 'zod';
import { type Content, TaskFailure } from '#agent';
import type { ChatModel } from '#model';
import { WORDING } from '../wording.js';
import { type InputField, inputFieldsOf, typeOf, type Workflow } from '../workflows/definition/workflow.js';
import { valueIn } from './answer-value.js';
import type { Run } from './run.js';

type Fields = Record<string, unknown>;

const SCHEMAS = {
  string: z.string(),
  number: z.number(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.looseObject({}),
  undeclared: z.union([z.number(), z.boolean(), z.string()]),
};

/** The workflow whose input is wanted, and its place in a run. */
interface Wanted {
  run: Run;
  id: string;
  name: string;
  workflow: Workflow;
}

/**
 * A workflow's `input`: the request's data, with its `text` and `files`. A request in words is read for the fields
 * that the data lacks, and the caller is asked for the rest. Data alone must be complete.
 */
export async function workflowInput(wanted: Wanted, request: Content, chat: ChatModel): Promise<unknown> {
  const { inputs } = wanted.workflow;
  const { text, data = {}, files } = request;
  if (typeOf(data) !== 'object') {
    if (inputs) throw invalid(`input: expected an object, but got ${typeOf(data)}`);
    return data;
  }
  const input: Fields = { ...(text && { text }), ...(files.length > 0 && { files }), ...(data as Fields) };
  const fields = inputFieldsOf(wanted.workflow);
  const open = () => fields.filter(([name]) => !Object.hasOwn(input, name));

  if (text && open().length > 0) {
    Object.assign(input, await wanted.run.record('input', wanted.id, () => read(wanted.run, text, open(), chat)));
  }
  for (const [name, field] of open()) {
    if (field.default !== undefined) input[name] = field.default;
    else if (text) input[name] = await askFor(wanted, [name, field]);
    else if (inputs) throw invalid(`input.${name}: is required`);
  }
  for (const [name, { type }] of fields) {
    const given = typeOf(input[name]);
    if (type && given !== type) throw invalid(`input.${name}: expected ${type}, but got ${given}`);
  }
  return input;
}

async function read({ task }: Run, text: string, open: InputField[], chat: ChatModel): Promise<Fields> {
  const shape = open.map(([name, { type, description = name }]) => [
    name,
    SCHEMAS[type ?? 'undeclared'].describe(description),
  ]);
  const schema = z.object(Object.fromEntries(shape));
  const found = await chat.extract({ schema, text, now: task.receivedAt, signal: task.signal });
  // When all that a workflow needs is one string, the request is that string.
  const [only, ...others] = open.filter(([, field]) => field.default === undefined);
  return only?.[1].type === 'string' && others.length === 0 ? { [only[0]]: text, ...found } : found;
}

async function askFor(
  { run, id, name: workflow }: Wanted,
  [name, { type, description }]: InputField,
): Promise<unknown> {
  const question = WORDING[run.task.language].inputNeeded(workflow, name, description ?? type);
  for (let round = 0; ; round++) {
    const { text, data } = await run.ask(`${id}/${name}/${round}`, question);
    const named = typeOf(data) === 'object' && Object.hasOwn(data as Fields, name) ? (data as Fields)[name] : data;
    const value = named ?? valueIn(text, type);
    if (value !== '' && (!type || typeOf(value) === type)) return value;
  }
}

const invalid = (message: string) => new TaskFailure(message, { code: 'invalid_input' });
