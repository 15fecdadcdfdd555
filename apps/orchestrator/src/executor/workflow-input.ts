import { z } from 'zod';
import { type Content, TaskFailure } from '#agent';
import type { ChatModel } from '#model';
import { type Fields, fillInput, type InputForm } from '#runtime';
import type { RunContext } from '../run-state/run-context.js';
import { WORDING } from '../wording.js';
import { type InputField, inputFieldsOf, typeOf, type Workflow } from '../workflows/definition/workflow.js';
import { valueIn } from './answer-value.js';

const SCHEMAS = {
  string: z.string(),
  number: z.number(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.looseObject({}),
  undeclared: z.union([z.number(), z.boolean(), z.string()]),
};

const PRESENT = z.custom((value) => value !== undefined);

/** The workflow whose input is wanted, and its place in a run. */
interface WorkflowUse {
  run: RunContext;
  id: string;
  name: string;
  workflow: Workflow;
}

/**
 * A workflow's `input`: the request's data, with its `text` and `files`. A request in words is read for the fields
 * that the data lacks, and the caller is asked for the rest. Data alone must be complete.
 */
export async function workflowInput(
  { run, id, name, workflow }: WorkflowUse,
  request: Content,
  chat: ChatModel,
): Promise<unknown> {
  const { text, data = {}, files } = request;
  if (typeOf(data) !== 'object') {
    if (workflow.inputs) throw invalid(`input: expected an object, but got ${typeOf(data)}`);
    return data;
  }
  const fields = new Map(text || workflow.inputs ? inputFieldsOf(workflow) : []);
  const defaults = Object.fromEntries(
    [...fields].filter(([, field]) => field.default !== undefined).map(([key, field]) => [key, field.default]),
  );
  const given = { ...(text ? { text } : defaults), ...(files.length > 0 && { files }), ...(data as Fields) };
  if (fields.size === 0) return given;

  const { receivedAt, language } = run.task;
  const timesAsked = new Map<string, number>();
  const form: InputForm = {
    schema: z.looseObject(
      Object.fromEntries([...fields].map(([key, { type }]) => [key, type ? SCHEMAS[type] : PRESENT])),
    ),
    async read(words, { known, missing }) {
      const open = [...fields].filter(([key]) => missing.includes(key));
      return {
        fields: { ...defaults, ...(await run.record('input', id, () => read(run, words, open, chat))), ...known },
      };
    },
    async ask({ missing: [key = ''] }) {
      if (!text) throw invalid(`input.${key}: is required`);
      const { type, description } = fields.get(key)!;
      const round = timesAsked.get(key) ?? 0;
      timesAsked.set(key, round + 1);
      const answer = await run.ask(
        `${id}/${key}/${round}`,
        WORDING[language].inputNeeded(name, key, description ?? type),
      );
      const named = typeOf(answer.data) === 'object' && Object.hasOwn(answer.data as Fields, key);
      const value = (named ? (answer.data as Fields)[key] : answer.data) ?? valueIn(answer.text, type);
      return { text: '', data: value === '' ? {} : { [key]: value }, receivedAt };
    },
    invalid([mistake], known) {
      const key = String(mistake?.path[0]);
      return invalid(`input.${key}: expected ${fields.get(key)?.type}, but got ${typeOf(known[key])}`);
    },
  };
  return (await fillInput(form, { text, data: given, receivedAt })).given;
}

async function read({ task }: RunContext, text: string, open: InputField[], chat: ChatModel): Promise<Fields> {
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

const invalid = (message: string) => new TaskFailure(message, { code: 'invalid_input' });
