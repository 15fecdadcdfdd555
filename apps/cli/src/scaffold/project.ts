import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { type Home, packageRoot } from '#local';
import { type AgentTemplate, copyTemplate, readJson, writeJson } from './templates.js';

type Versions = Record<string, string>;

const TOOLS = ['@types/node', 'typescript', 'vitest'];

/** A project of its own, which depends on the very Rookery that made it. */
export async function createProject(folder: string, name: string, home: Home, template: AgentTemplate): Promise<void> {
  await copyTemplate(template, folder, name);
  await copyTemplate('project', folder, name);
  const own = await readJson<Record<'engines' | 'peerDependencies' | 'devDependencies', Versions>>(
    join(packageRoot, 'package.json'),
  );
  await writeJson(join(folder, 'package.json'), {
    name,
    version: '0.1.0',
    private: true,
    type: 'module',
    engines: own.engines,
    scarfSettings: { enabled: false },
    rookery: { apps: { [name]: 'dist/main.js' } },
    scripts: {
      build: 'tsc -p tsconfig.build.json',
      prestart: 'npm run build',
      start: 'exec node dist/main.js',
      dev: 'tsc-watch -p tsconfig.build.json --noClear --onSuccess "node dist/main.js"',
      test: 'vitest run',
    },
    dependencies: { ...own.peerDependencies, rookery: `file:${await vendorRookery(folder)}` },
    devDependencies: {
      ...Object.fromEntries(TOOLS.map((tool) => [tool, own.devDependencies[tool]])),
      'tsc-watch': '^7',
    },
  });
  if (existsSync(home.folder))
    await writeFile(join(folder, '.env'), `ROOKERY_HOME="${relative(folder, home.folder)}"\n`);
}

/**
 * Rookery is not in a registry, where its name could fetch a stranger's package. A link to this copy would bring a second
 * Nest, and break in a Docker build. So the project gets a tarball.
 */
async function vendorRookery(folder: string): Promise<string> {
  const vendor = join(folder, 'vendor');
  await mkdir(vendor);
  await promisify(execFile)('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', vendor], {
    cwd: packageRoot,
  });
  const [tarball] = await readdir(vendor);
  return `vendor/${tarball}`;
}
