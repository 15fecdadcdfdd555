import {
  ConfigurableModuleBuilder,
  type DynamicModule,
  Global,
  Inject,
  Module,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { AppIdentity, AuthModule } from '#auth';
import { PeerClient } from '#client';
import { type Environment, loadSettings, readEnvironment, Settings } from '#config';
import { FilesModule } from '#files';
import { ChatModel, Meters, ModelModule } from '#model';
import { BacklogRepository, Database } from '#persistence';
import {
  AgentCatalog,
  CallbackAddresses,
  FieldExtractor,
  FileAddresses,
  ModelAccounts,
  PeerConnector,
  RuntimeModule,
  SkillMatcher,
} from '#runtime';
import { Metrics, Tracing } from '#telemetry';
import { LocalAgents } from './app/local-agents.js';
import { BindingsModule } from './bindings/bindings.module.js';
import { AgentAddresses } from './cards/agent-addresses.js';
import { PeersModule } from './discovery/peers.module.js';
import { CallMetrics } from './observers/call-metrics.js';
import { Gauges } from './observers/gauges.js';
import { TurnObserver } from './observers/turn-observer.js';
import { ClassifierMatcher } from './routing/classifier-matcher.js';

export interface A2aModuleOptions {
  /** The name under which the app is enrolled. Defaults to that of its first agent. */
  name?: string;
  /** The settings. Defaults to the process's environment and `.env`. */
  env?: Environment;
  /** An open database to share with other apps in this process. Whoever opened it closes it. */
  database?: Database;
}

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<A2aModuleOptions>()
  .setClassMethodName('forRoot')
  .build();

/**
 * Serves every `@Agent` provider of an existing Nest application over A2A. It adds no global guard, pipe or filter.
 *
 * @example
 * ```ts
 * @Module({ imports: [A2aModule.forRoot()], providers: [GreeterAgent] })
 * class AppModule {}
 * ```
 */
@Global()
@Module({
  imports: [AuthModule, FilesModule, ModelModule, PeersModule, RuntimeModule, BindingsModule],
  providers: [
    {
      provide: Settings,
      inject: [MODULE_OPTIONS_TOKEN],
      useFactory: ({ env }: A2aModuleOptions) => loadSettings(env ?? readEnvironment()),
    },
    {
      provide: Database,
      inject: [MODULE_OPTIONS_TOKEN, Settings],
      useFactory: ({ database }: A2aModuleOptions, settings: Settings) => database ?? Database.open(settings),
    },
    {
      provide: AppIdentity,
      inject: [MODULE_OPTIONS_TOKEN, AgentCatalog],
      useFactory: ({ name }: A2aModuleOptions, catalog: AgentCatalog): AppIdentity => {
        const agents = catalog.names;
        if (agents.length === 0)
          throw new Error('A2aModule found no agent: list a class with @Agent among the providers');
        return { name: name ?? agents[0]!, agents, skillsOf: (agent) => catalog.find(agent)?.skills ?? [] };
      },
    },
    {
      provide: Tracing,
      inject: [MODULE_OPTIONS_TOKEN, AppIdentity, Settings],
      useFactory: ({ env }: A2aModuleOptions, app: AppIdentity, settings: Settings) =>
        Tracing.start(app.name, settings, env ?? readEnvironment()),
    },
    { provide: PeerConnector, useExisting: PeerClient },
    { provide: CallbackAddresses, useExisting: AgentAddresses },
    { provide: FileAddresses, useExisting: AgentAddresses },
    { provide: FieldExtractor, useExisting: ChatModel },
    { provide: ModelAccounts, useExisting: Meters },
    { provide: SkillMatcher, useClass: ClassifierMatcher },
    BacklogRepository,
    CallMetrics,
    Gauges,
    LocalAgents,
    Metrics,
    TurnObserver,
  ],
  exports: [
    AppIdentity,
    BindingsModule,
    CallbackAddresses,
    Database,
    FieldExtractor,
    FileAddresses,
    LocalAgents,
    Metrics,
    ModelAccounts,
    PeerConnector,
    PeersModule,
    Settings,
    SkillMatcher,
    Tracing,
  ],
})
export class A2aModule extends ConfigurableModuleClass implements OnApplicationShutdown {
  constructor(
    @Inject(MODULE_OPTIONS_TOKEN) private readonly options: A2aModuleOptions,
    private readonly database: Database,
  ) {
    super();
  }

  static override forRoot(options: A2aModuleOptions = {}): DynamicModule {
    return super.forRoot(options);
  }

  async onApplicationShutdown(): Promise<void> {
    if (!this.options.database) await this.database.close();
  }
}
