import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { shippedWorkflowFolders } from '#local';
import { workflowName } from './definition/definition.schema.js';
import { readWorkflow } from './definition/document.js';
import type { SavedWorkflow } from './saved-workflow.js';

/** Each file in the folder, or else in those that ship, is a workflow, named as the file is. A wrong one stops the start. */
export async function readShippedWorkflows(folder?: string): Promise<SavedWorkflow[]> {
  const paths = (folder ? [folder] : shippedWorkflowFolders()).flatMap((each) =>
    readdirSync(each)
      .filter((file) => /^[^.].*\.(ya?ml|json)$/i.test(file))
      .map((file) => join(each, file)),
  );
  return Promise.all(
    paths.map(async (path) => {
      const { data: name, error } = workflowName.safeParse(parse(path).name);
      if (error) throw new Error(`${path}: the file's name: ${error.issues[0]?.message}`);
      const twin = paths.find((other) => other !== path && parse(other).name === name);
      if (twin) throw new Error(`${path}: ${parse(twin).base} defines the workflow "${name}" too. Remove one of them`);
      try {
        return { name, version: 0, ...readWorkflow(name, await readFile(path)) };
      } catch (cause) {
        throw new Error(`${path}: ${(cause as Error).message}`, { cause });
      }
    }),
  );
}
