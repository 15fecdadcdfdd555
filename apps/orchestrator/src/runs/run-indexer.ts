import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { PeriodicJob, RunIndexRepository } from '#persistence';
import { ORCHESTRATOR } from '../names.js';
import { indexed } from './run-terms.js';

const EVERY_MS = 1000;

/** Makes runs searchable shortly after they begin, away from their own commits. */
@Injectable()
export class RunIndexer implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly job = new PeriodicJob('Indexing runs', EVERY_MS, async () => {
    if (await this.index.advance(ORCHESTRATOR, indexed)) this.job.wake();
  });

  constructor(private readonly index: RunIndexRepository) {}

  onApplicationBootstrap(): void {
    this.job.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.job.stop();
  }
}
