import { Injectable, Logger } from '@nestjs/common';
import { TombstoneRepository } from '#persistence';
import { AppIdentity } from '../app-identity.js';
import type { Caller } from '../caller.js';
import { ORCHESTRATOR } from '../network-secrets.js';
import type { GuardedRequest } from './guarded-request.js';

/** An erased user who calls an app's own route has returned, and that route may write their rows again. */
@Injectable()
export class ReturningUsers {
  private readonly logger = new Logger(ReturningUsers.name);

  constructor(
    private readonly tombstones: TombstoneRepository,
    private readonly app: AppIdentity,
  ) {}

  /** The platform's routes write a user's rows only through a task, which shows by itself that they have returned. */
  isOwnRoute(request: GuardedRequest): boolean {
    return this.app.name !== ORCHESTRATOR && request.agent() === undefined;
  }

  /** It never fails: the route may not need the database at all. */
  async readmit(caller: Caller): Promise<void> {
    await this.tombstones
      .remove(caller)
      .catch((error) => this.logger.warn(`Could not check whether a caller was erased: ${String(error)}`));
  }
}
