import { CreateFiles1798934400500 } from './create-files.migration.js';

export const entities = [];
export const migrations = [CreateFiles1798934400500];
