import { existsSync, statSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { generateNetworkSecrets, type NetworkSecrets } from '#auth/secrets';
import type { Environment } from '#config';
import { acquireLock, isLocked } from './home-lock.js';
import { LocalError } from './local-error.js';

/** The content of `network.json`. */
export interface NetworkAddresses {
  readonly url: string;
  readonly databaseUrl: string;
  readonly apps: Readonly<Record<string, { readonly url: string }>>;
}

const DEFAULT_FOLDER = '.rookery';

/** The folder that holds a local network's database, keys and addresses. */
export class Home {
  private readonly networkFile: string;
  readonly secretsFile: string;

  constructor(readonly folder: string) {
    this.networkFile = join(folder, 'network.json');
    this.secretsFile = join(folder, 'secrets.json');
  }

  /** Where a network started from the working folder keeps its state. */
  static here(env: Environment): Home {
    return new Home(resolve(env.ROOKERY_HOME?.trim() || DEFAULT_FOLDER));
  }

  /** The home that a client means: `ROOKERY_HOME`, or else this user's nearest one in the working folder or above. */
  static find(env: Environment): Home {
    if (env.ROOKERY_HOME?.trim()) return Home.here(env);
    for (let folder = process.cwd(); ; folder = dirname(folder)) {
      const candidate = join(folder, DEFAULT_FOLDER);
      if (existsSync(candidate) && statSync(candidate).uid === process.getuid?.()) return new Home(candidate);
      if (folder === dirname(folder)) return Home.here(env);
    }
  }

  /** Takes the home for one network, creating it and its keys on first use. Returns the function that gives it up. */
  async occupy(): Promise<() => Promise<void>> {
    const isNew = await mkdir(this.folder, { recursive: true, mode: 0o700 });
    // It may be inside anyone's repository, where `git add .` must not take the keys.
    if (isNew) await writeFile(join(this.folder, '.gitignore'), '*\n');
    const unlock = await acquireLock(this.folder);
    if (!unlock) {
      const network = await this.network();
      throw new LocalError(
        `A network is already ${network ? `running at ${network.url}` : 'starting'} from ${this.folder}. ` +
          'Stop it first, or give this one its own ROOKERY_HOME and --port.',
      );
    }
    await rm(this.networkFile, { force: true });
    if (!existsSync(this.secretsFile)) await writePrivate(this.secretsFile, generateNetworkSecrets());
    return async () => {
      await this.withdraw();
      await unlock();
    };
  }

  async secrets(): Promise<NetworkSecrets> {
    if (existsSync(this.secretsFile)) return readJson<NetworkSecrets>(this.secretsFile);
    throw new LocalError(`There is no local network in ${this.folder}. Start one with \`rookery up\`, or pass --url.`);
  }

  /** The running network. A file left by one that was killed does not count. */
  async network(): Promise<NetworkAddresses | undefined> {
    const running = existsSync(this.networkFile) && (await isLocked(this.folder));
    return running ? readJson<NetworkAddresses>(this.networkFile) : undefined;
  }

  announce(addresses: NetworkAddresses): Promise<void> {
    return writePrivate(this.networkFile, addresses);
  }

  withdraw(): Promise<void> {
    return rm(this.networkFile, { force: true });
  }
}

/** Renamed into place, so that a reader sees all of it or nothing. */
async function writePrivate(file: string, value: unknown): Promise<void> {
  await writeFile(`${file}.draft`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.draft`, file);
}

async function readJson<T>(file: string): Promise<T> {
  const text = await readFile(file, 'utf8');
  try {
    return JSON.parse(text) as T;
  } catch {
    // The parser's own message quotes the text, which is secret.
    throw new LocalError(`${file} is damaged: it is not JSON. Restore it, or move its folder away to start afresh.`);
  }
}
