import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageRoot } from '#local';

export type AgentTemplate = 'agent' | 'llm';

/**
 * Copies a template under the app's name. The templates are a working agent called `sample-name`, so they are linted and
 * tested like any other code. `dot.` stands for a leading dot, because npm leaves a `.gitignore` out of a package.
 */
export async function copyTemplate(template: AgentTemplate | 'project', folder: string, name: string): Promise<void> {
  const spellings: Record<string, string> = {
    'sample-name': name,
    sample_name: name.replaceAll('-', '_'),
    SampleName: name.replace(/(?:^|-+)(.)/g, (_, first: string) => first.toUpperCase()),
  };
  const named = (text: string) => text.replace(/sample[-_]?name/gi, (found) => spellings[found] ?? found);

  const source = join(packageRoot, 'apps/cli/templates', template);
  for (const file of await readdir(source, { recursive: true })) {
    if (!(await stat(join(source, file))).isFile()) continue;
    const target = join(folder, named(file).replace(/^dot\./, '.'));
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, named(await readFile(join(source, file), 'utf8')));
  }
}

export async function readJson<Value>(file: string): Promise<Value> {
  return JSON.parse(await readFile(file, 'utf8')) as Value;
}

export function writeJson(file: string, value: unknown): Promise<void> {
  return writeFile(file, `${JSON.stringify(value, null, 2)}\n`);
}
