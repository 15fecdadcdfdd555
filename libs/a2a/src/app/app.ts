import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Logger, Module, type ModuleMetadata, type Type } from '@nestjs/common';
import { type AgentDeclaration, declarationOf } from '#agent';
import { type Environment, loadSettings, readEnvironment, SettingsError } from '#config';
import { joinLocalNetwork, LocalError, withDefaults } from '#local';
import { type Database, DatabaseUnavailable } from '#persistence';
import { A2aModule } from '../a2a.module.js';
import { Health, HealthController } from './health.js';
import { MetricsServer } from './metrics-server.js';
import { RunningApp } from './running-app.js';

export interface AppDefinition extends Pick<ModuleMetadata, 'imports' | 'providers' | 'controllers'> {
  /** Defaults to the name of the first agent. */
  name?: string;
  /** Classes with `@Agent`. They are providers, and may inject the others. */
  agents: [Type, ...Type[]];
  /** This app's values for settings that the environment leaves unset, such as `{ TIME_ZONE: 'Europe/Paris' }`. */
  defaults?: Environment;
  /** The app's own settings: a class from `defineSettings`. It is checked at the start, and can be injected. */
  settings?: new (environment: Environment) => object;
  /** Prefixes of its own routes, such as `/orders`, that `rookery deploy init` puts on the network's public address. */
  publicPaths?: string[];
}

/**
 * On a large machine V8 lets garbage grow to three times the live heap. It also takes a request's objects for
 * long-lived ones because they outlast a commit, and allocates them where they are dear to collect.
 */
const HEAP_FLAGS = '--heap-growing-percent=60 --no-allocation-site-pretenuring';

@Module({ providers: [Health, MetricsServer], controllers: [HealthController] })
class AppModule {}

/** A Nest application on Fastify that serves agents, with probes, metrics, Swagger UI and an orderly shutdown. */
export class App {
  readonly name: string;
  readonly agents: AgentDeclaration[];
  readonly publicPaths: readonly string[];

  constructor(private readonly definition: AppDefinition) {
    this.agents = definition.agents.map(declarationOf);
    this.name = definition.name ?? this.agents[0]!.name;
    this.publicPaths = definition.publicPaths ?? [];
  }

  /** Starts it in this process, beside whatever else runs there. */
  async start({ env: given, database }: { env: Environment; database?: Database }): Promise<RunningApp> {
    const { agents, imports = [], providers = [], controllers, defaults = {}, settings } = this.definition;
    const env = withDefaults(given, defaults);
    const module = {
      module: AppModule,
      imports: [A2aModule.forRoot({ name: this.name, env, database }), ...imports],
      providers: [...agents, ...providers, ...(settings ? [{ provide: settings, useValue: new settings(env) }] : [])],
      controllers,
    };
    return RunningApp.start(this.name, module, loadSettings(env));
  }

  /** Makes it this process's job, until SIGTERM or SIGINT. Settings that are missing come from the local network. */
  async serve(env: Environment = readEnvironment()): Promise<RunningApp> {
    setFlagsFromString(HEAP_FLAGS);
    const listening = new AbortController();
    const running = await joinLocalNetwork(this, env, listening.signal)
      .then((joined) => this.start({ env: joined }))
      .finally(() => listening.abort());
    const logger = new Logger(this.name);
    logger.log(`Listening on ${running.url}`);
    // One skill's stray promise must not end every task in the process.
    process.on('unhandledRejection', (error) =>
      logger.error('A promise was rejected unheeded', (error as Error)?.stack),
    );
    for (const signal of ['SIGTERM', 'SIGINT']) {
      // Under npm, Ctrl-C arrives twice, and the second must not cut the draining short.
      process.on(signal, () => {
        logger.log('Draining');
        // A skill that ignored its signal must not keep the process alive.
        void running.close().then(() => process.exit(0));
      });
    }
    return running;
  }

  /** Serves it if the module with this `import.meta.url` is the one that Node was started with. */
  serveIfMain(moduleUrl: string): this {
    if (isMain(moduleUrl)) {
      this.serve().catch((error: unknown) => {
        const isExplained =
          error instanceof SettingsError || error instanceof LocalError || error instanceof DatabaseUnavailable;
        console.error(isExplained ? error.message : error);
        process.exit(1);
      });
    }
    return this;
  }
}

/** Node takes its entry point as `require` would: through links, and with or without the extension. */
function isMain(moduleUrl: string): boolean {
  try {
    return createRequire(moduleUrl).resolve(process.argv[1] ?? '') === fileURLToPath(moduleUrl);
  } catch {
    return false;
  }
}

/**
 * Makes an app of its own out of agents. Nothing runs until it is started or served.
 *
 * @example
 * ```ts
 * export default defineApp({ agents: [GreeterAgent], providers: [Phrasebook] }).serveIfMain(import.meta.url);
 * ```
 */
export function defineApp(definition: AppDefinition): App {
  return new App(definition);
}
