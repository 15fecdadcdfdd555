import type { WaitRepository } from '#persistence';
import type { Delegator } from '../delegation/delegator.js';
import type { CallbackAddresses } from '../execution/callback-addresses.js';
import type { FieldExtractor } from '../input/field-extractor.js';
import type { TaskQueries } from '../queries/task-queries.js';
import type { KeyLimits } from './key-limits.js';
import type { FileServices } from './skill-files.js';
import type { ModelAccounts } from './model-accounts.js';

/** What the executions of all skills share. */
export interface SkillServices {
  delegator: Delegator;
  queries: TaskQueries;
  extractor: FieldExtractor;
  accounts: ModelAccounts;
  timeZone: string;
  replayPatienceMs: number;
  undoTimeoutMs: number;
  waits: WaitRepository;
  addresses: CallbackAddresses;
  files: FileServices;
  limits: KeyLimits;
}
