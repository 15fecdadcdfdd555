import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import { WaitRepository } from '#persistence';
import { Delegator } from '../delegation/delegator.js';
import { CallbackAddresses } from '../execution/callback-addresses.js';
import { LONGEST_TIMER_MS } from '../execution/execution.js';
import { FieldExtractor } from '../input/field-extractor.js';
import { TaskQueries } from '../queries/task-queries.js';
import { KeyLimits } from './key-limits.js';
import { ModelAccounts } from './model-accounts.js';
import { FileServices } from './skill-files.js';

/** What the executions of all skills share. */
@Injectable()
export class SkillServices {
  readonly timeZone: string;
  readonly replayPatienceMs: number;
  readonly undoTimeoutMs: number;

  constructor(
    readonly delegator: Delegator,
    readonly queries: TaskQueries,
    readonly extractor: FieldExtractor,
    readonly accounts: ModelAccounts,
    readonly waits: WaitRepository,
    readonly addresses: CallbackAddresses,
    readonly files: FileServices,
    readonly limits: KeyLimits,
    settings: Settings,
  ) {
    this.timeZone = settings.TIME_ZONE;
    this.replayPatienceMs = settings.LEASE / 2;
    this.undoTimeoutMs = Math.min(settings.TASK_TIMEOUT, LONGEST_TIMER_MS);
  }
}
