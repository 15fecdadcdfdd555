import { CreateSchedules1798934400020 } from './create-schedules.migration.js';

export const entities = [];
export const migrations = [CreateSchedules1798934400020];
