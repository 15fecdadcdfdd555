import { CreatePushConfigs1798848000002 } from './create-push-configs.migration.js';

export const entities = [];
export const migrations = [CreatePushConfigs1798848000002];
