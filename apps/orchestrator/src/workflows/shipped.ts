import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, parse } from 'node:path';
import { workflowName } from './definition/definition.schema.js';
import { readWorkflow } from './definition/document.js';
import type { SavedWorkflow } from './saved-workflow.js';

const OWN_FOLDER = join(createRequire(import.meta.url).resolve('rookery/package.json'), '../workflows');

/** Each file in the folder is a workflow, named as the file is. A wrong one stops the start. */
export async function readShippedWorkflows(folder = OWN_FOLDER): Promise<SavedWorkflow[]> {
  const files = (await readdir(folder)).filter((file) => /^[^.].*\.(ya?ml|json)$/i.test(file));
  return Promise.all(
    files.map(async (file) => {
      const path = join(folder, file);
      const { data: name, error } = workflowName.safeParse(parse(file).name);
      if (error) throw new Error(`${path}: the file's name: ${error.issues[0]?.message}`);
      const twin = files.find((other) => other !== file && parse(other).name === name);
      if (twin) throw new Error(`${path}: ${twin} defines the workflow "${name}" too. Remove one of them`);
      try {
        return { name, version: 0, ...readWorkflow(name, await readFile(path)) };
      } catch (cause) {
        throw new Error(`${path}: ${(cause as Error).message}`, { cause });
      }
    }),
  );
}
