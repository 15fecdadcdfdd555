import { CreateUsage1798934400700 } from './create-usage.migration.js';

export const entities = [];
export const migrations = [CreateUsage1798934400700];
