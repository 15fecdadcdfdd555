import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EXIT, Failure } from '../failure.js';
import { composeFile } from './compose-file.js';
import { appKustomization, appsComponent, overlay, shapeOf } from './kustomize-files.js';
import { GENERATED, type Plan, type Shape } from './plan.js';

const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);

/** An overlay that exists is its owner's, and says what is deployed. */
export function chooseShape(folder: string, asked?: Shape): Shape {
  const file = join(folder, 'kustomization.yaml');
  const text = read(file);
  if (text === undefined) return asked ?? 'bundled';
  const shape = shapeOf(text);
  if (!shape) throw new Failure(`${file} does not list the component "apps". Move it away, or name another folder.`);
  if (asked && asked !== shape) {
    throw new Failure(`${file} was written with other options. Move it away, or name another folder.`, EXIT.usage);
  }
  return shape;
}

/** Gives the files that changed. Nothing is written if a file of the user's is in the way. */
export function writeDeployment(root: string, plan: Plan): string[] {
  const inFolder = (...path: string[]) => join(plan.folder, ...path, 'kustomization.yaml');
  const editable: [string, string][] = [
    [inFolder(), overlay(plan)],
    ...plan.apps.map((app): [string, string] => [inFolder('apps', app), appKustomization(app, plan)]),
  ];
  const generated: [string, string][] = [[inFolder('apps'), appsComponent(plan)]];
  // The secrets of a joining app come from elsewhere, so `rookery secrets` is not there to hide them from git.
  if (plan.shape === 'join') editable.push([join(plan.folder, 'secrets/.gitignore'), '*\n!.gitignore\n']);
  else generated.push(['docker-compose.yml', composeFile(plan)]);

  for (const [path] of generated) {
    if (read(join(root, path))?.startsWith(GENERATED) !== false) continue;
    throw new Failure(`${path} was not written by this command, which would overwrite it. Move it away.`);
  }
  const changes = [
    ...editable.filter(([path]) => !existsSync(join(root, path))),
    ...generated.filter(([path, text]) => read(join(root, path)) !== text),
  ];
  for (const [path, text] of changes) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  if (plan.shape === 'join') mkdirSync(join(root, plan.folder, 'secrets/apps'), { recursive: true, mode: 0o700 });
  return changes.map(([path]) => path);
}
