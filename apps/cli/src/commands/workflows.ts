import { parse } from 'node:path';
import type { Workflow, WorkflowSummary } from '#api';
import { path } from '#rest-client';
import { deletion, listing } from '../client/actions.js';
import { connect } from '../client/connect.js';
import { CommandGroup } from '../command-group.js';
import { EXIT, Failure } from '../failure.js';
import { clientCommand, type ConnectionOptions, examples, parseJson, readGivenFile } from '../options.js';
import { type RunOptions, startAndReport } from '../runs/run-report.js';
import { print, printJson, printResult } from '../terminal/output.js';

const list = clientCommand('list')
  .description('list the workflows')
  .action(
    listing<WorkflowSummary>('/workflows', ({ name, version, description }) => ({
      name,
      version: version || 'shipped',
      description,
    })),
  );

const show = clientCommand('show')
  .description("print a workflow's definition as YAML, which `put` takes back")
  .argument('<name>')
  .action(async (name: string, options: ConnectionOptions) => {
    const workflow = await (await connect(options)).get<Workflow>(path`/workflows/${name}`);
    if (options.json) printJson(workflow);
    else print((await import('yaml')).stringify(workflow.definition).trimEnd());
  });

const put = clientCommand('put')
  .description('check a workflow and save it as the next version')
  .argument('<file>', 'YAML or JSON')
  .option('--name <name>', "(default: the file's name)")
  .action(async (file: string, options: ConnectionOptions & { name?: string }) => {
    // The server gets the bytes, so that a file is read in one way however it arrives.
    const definition = new Blob([await readGivenFile(file)], { type: 'application/yaml' });
    const saved = await (await connect(options)).workflows.save(options.name ?? parse(file).name, definition);
    printResult(saved, `Saved ${saved.name}, version ${saved.version}.`, options);
  });

const run = clientCommand('run')
  .description('run a workflow and print its answer')
  .argument('<name>')
  .argument('[fields...]', 'its input as name=value, where a value is JSON or else text')
  .option('--input <json>', 'its whole input', parseJson)
  .option('--no-wait', "print the run's id and leave it running")
  .action(async (name: string, fields: string[], options: ConnectionOptions & RunOptions & { input?: unknown }) => {
    if (options.input !== undefined && fields.length > 0)
      throw new Failure('Give --input or fields, not both.', EXIT.usage);
    const api = await connect(options);
    const input = options.input ?? inputOf(fields, await api.get<Workflow>(path`/workflows/${name}`));
    await startAndReport(api, path`/workflows/${name}/runs`, { input }, options);
  });

const remove = clientCommand('remove')
  .description('delete a workflow; runs under way finish')
  .argument('<name>')
  .action(deletion('/workflows', 'name', 'Removed'));

export const workflows = new CommandGroup('workflows', [list, show, put, run, remove])
  .description('list, save and run workflows')
  .addHelpText(
    'after',
    examples(
      'workflows put identity.yaml',
      'workflows run identity angle=0.5',
      `workflows run identity --input '{"angle": 0.5}'`,
    ),
  );

/** A field that the workflow declares as a string stays one, so that `topic=1984` is a title. */
function inputOf(fields: readonly string[], { inputs }: Workflow): object {
  const entries = fields.map((field) => {
    const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(field) ?? [];
    if (!name) throw new Failure(`"${field}" is not name=value. Quote a value that has spaces.`, EXIT.usage);
    const isText = inputs.some((input) => input.name === name && input.type === 'string');
    return [name, isText ? text : jsonOrText(text)];
  });
  return Object.fromEntries(entries) as object;
}

function jsonOrText(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    // As a number, a long id would silently lose its last digits.
    return /^-?\d+$/.test(text) && !Number.isSafeInteger(value) ? text : value;
  } catch {
    return text;
  }
}
