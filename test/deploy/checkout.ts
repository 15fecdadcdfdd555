import { cpSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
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
