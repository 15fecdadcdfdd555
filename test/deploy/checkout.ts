import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { freePorts } from '#local';
import type { Host } from './host.js';

/** The built CLI of this checkout. */
export const ROOKERY = ['node', resolve('dist/apps/cli/src/main.js')];

/** The deployment's files, without whatever secrets and settings this checkout has been given. */
export function copyDeployment(host: Host, name: string): string {
  const folder = host.mkdir(name);
  const filter = (path: string) => !['secrets', 'settings.env'].includes(basename(path));
  for (const path of ['k8s', 'docker', 'docker-compose.yml']) {
    cpSync(path, join(folder, path), { recursive: true, filter });
  }
  return folder;
}

/** Puts an address on this machine in a project's overlay, as its owner would, and gives it. */
export async function choosePublicUrl(project: string): Promise<string> {
  const url = `http://localhost:${(await freePorts(1))[0]}`;
  const file = join(project, 'k8s/kustomization.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('http://rookery.localhost', url));
  return url;
}
