import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { LocalError } from '../local-error.js';
import type { Installation } from './installation.js';

export interface Cluster {
  readonly dataFolder: string;
  readonly user: string;
  readonly password: string;
}

/** Not `rookery`: a role's unqualified tables go to the schema of its name, and would mix with ours. */
const USER = 'postgres';

/** The cluster kept in `folder`, created on first use. */
export async function openCluster(installation: Installation, folder: string): Promise<Cluster> {
  const dataFolder = join(folder, 'data');
  const passwordFile = join(folder, 'password');
  if (!existsSync(dataFolder)) {
    // Built aside and renamed, so that an interrupted first start leaves no half of a cluster.
    const draft = join(folder, 'draft');
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true, mode: 0o700 });
    await writeFile(passwordFile, randomBytes(24).toString('hex'), { mode: 0o600 });
    for (const path of [folder, draft, passwordFile]) await installation.own(path);
    await initialize(installation, draft);
    await rename(draft, dataFolder);
  }
  return { dataFolder, user: USER, password: await readFile(passwordFile, 'utf8') };
}

async function initialize(installation: Installation, dataFolder: string): Promise<void> {
  const initdb = installation.run('initdb', dataFolder, [
    `--username=${USER}`,
    '--pwfile=../password',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--locale=C',
    '--locale-provider=builtin',
    '--builtin-locale=C.UTF-8',
  ]);
  initdb.stdout.resume();
  const [problems] = await Promise.all([text(initdb.stderr), once(initdb, 'close')]);
  if (initdb.exitCode !== 0) throw new LocalError(`PostgreSQL could not create its data folder:\n${problems}`);
}
