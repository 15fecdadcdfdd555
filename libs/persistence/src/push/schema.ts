import { CreatePushConfigs1798848000002 } from './create-push-configs.migration.js';
import { KeepUndelivered1798934400400 } from './keep-undelivered.migration.js';

export const entities = [];
export const migrations = [CreatePushConfigs1798848000002, KeepUndelivered1798934400400];
