import * as audit from './audit/schema.js';
import * as files from './files/schema.js';
import * as identity from './identity/schema.js';
import * as operations from './operations/schema.js';
import * as push from './push/schema.js';
import * as registry from './registry/schema.js';
import * as schedules from './schedules/schema.js';
import * as tasks from './tasks/schema.js';
import * as usage from './usage/schema.js';
import * as workflows from './workflows/schema.js';

const subjects = [tasks, files, audit, push, identity, registry, workflows, schedules, operations, usage];

export const entities = subjects.flatMap((subject): (new () => object)[] => subject.entities);

/** TypeORM orders these by the timestamp that ends each name. */
export const migrations = subjects.flatMap((subject): (new () => object)[] => subject.migrations);
