import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type AgentTemplate, copyTemplate, readJson, writeJson } from './templates.js';

const WORKSPACE_FILE = 'nest-cli.json';

export function isRookeryCheckout(folder: string): boolean {
  return [WORKSPACE_FILE, 'apps/orchestrator', 'libs/a2a'].every((path) => existsSync(join(folder, path)));
}

/** One more app in Rookery's own repository, at `root` under the working folder. */
export async function createMonorepoApp(root: string, name: string, template: AgentTemplate): Promise<void> {
  await copyTemplate(template, root, name);
  await writeFile(
    join(root, 'tsconfig.app.json'),
    '{ "extends": "../../../tsconfig.project.json", "include": ["src/main.ts"] }\n',
  );
  const workspace = await readJson<{ projects: Record<string, object> }>(WORKSPACE_FILE);
  workspace.projects[name] = {
    type: 'application',
    root,
    sourceRoot: `${root}/src`,
    compilerOptions: { tsConfigPath: `${root}/tsconfig.app.json` },
  };
  await writeJson(WORKSPACE_FILE, workspace);
}
