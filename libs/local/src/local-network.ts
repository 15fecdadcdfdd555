import { setTimeout } from 'node:timers/promises';
import { type NetworkSecrets, ORCHESTRATOR } from '#auth/secrets';
import { type Environment, internalUrl, loadSettings } from '#config';
import type { Database } from '#persistence';
import { LocalError } from './local-error.js';
import { admit, type AppOutline, openDatabase, withDefaults } from './membership.js';
import { LOOPBACK } from './ports.js';

const REGISTRATION_TIMEOUT_MS = 30_000;

export interface StartedApp {
  readonly url: string;
  readonly registered: Promise<unknown>;
  close(): Promise<void>;
}

export interface StartableApp<Started extends StartedApp = StartedApp> extends AppOutline {
  start(options: { env: Environment; database?: Database }): Promise<Started>;
}

export interface Placement<Started extends StartedApp> {
  readonly app: StartableApp<Started>;
  readonly port: number;
  /** Settings for this app alone. */
  readonly env?: Environment;
}

/** Apps in this process that share one database connection pool, and call each other over real sockets. */
export class LocalNetwork<Started extends StartedApp = StartedApp> {
  readonly apps: Record<string, Started> = {};

  private constructor(
    readonly database: Database,
    private readonly secrets: NetworkSecrets,
    private readonly env: Environment,
  ) {}

  /** `env` holds `DATABASE_URL` and whatever else all apps share. */
  static async open<Started extends StartedApp>(
    secrets: NetworkSecrets,
    env: Environment,
  ): Promise<LocalNetwork<Started>> {
    // Otherwise the apps would refuse each other until the wait for their registration ran out.
    if (env.TLS_CERT_FILE?.trim() && !env.TLS_CA_FILE?.trim()) {
      throw new LocalError(
        'With TLS_CERT_FILE, a local network needs TLS_CA_FILE: the authority that issued it, or the same file if it is self-signed.',
      );
    }
    return new LocalNetwork<Started>(await openDatabase(env), secrets, env);
  }

  /** Resolves once every enrolled agent is registered. The orchestrator goes first, so that no registration has to retry. */
  async start(placements: readonly Placement<Started>[], signal?: AbortSignal): Promise<void> {
    const isOrchestrator = ({ app }: Placement<Started>) => Number(app.name === ORCHESTRATOR);
    for (const placement of placements.toSorted((a, b) => isOrchestrator(b) - isOrchestrator(a))) {
      signal?.throwIfAborted();
      const env = await this.enrol(placement);
      this.apps[placement.app.name] = await placement.app.start({ env, database: this.database });
    }
    const { isEnrolled } = await import('#auth');
    const overdue = setTimeout(REGISTRATION_TIMEOUT_MS, 'overdue', { ref: false });
    for (const [name, app] of Object.entries(this.apps)) {
      // An app that an operator revoked must not keep the rest down. It logs why, and joins once it is enrolled again.
      if (!(await isEnrolled(this.database, this.secrets, name))) continue;
      if ((await Promise.race([app.registered, overdue])) === 'overdue') {
        throw new LocalError(`The orchestrator has not accepted the app ${name}. The log says why.`);
      }
    }
  }

  /** Enrols the app, and gives all the settings with which it can be started, here or in another process. */
  async enrol({ app, port, env }: Omit<Placement<Started>, 'app'> & { app: AppOutline }): Promise<Environment> {
    const network = {
      ...(await admit(app, this.database, this.secrets)),
      HOST: LOOPBACK,
      PORT: String(port),
      ORCHESTRATOR_URL: this.apps[ORCHESTRATOR]?.url,
    };
    const own = { ...withDefaults(this.env, network), ...env };
    // The orchestrator is an agent too, and registers with itself.
    return app.name === ORCHESTRATOR ? withDefaults(own, { ORCHESTRATOR_URL: internalUrl(loadSettings(own)) }) : own;
  }

  /** The orchestrator goes last, so that the others can take their leave of it. */
  async close(): Promise<void> {
    const { [ORCHESTRATOR]: orchestrator, ...others } = this.apps;
    try {
      await Promise.all(Object.values(others).map((app) => app.close()));
      await orchestrator?.close();
    } finally {
      await this.database.close();
    }
  }
}
