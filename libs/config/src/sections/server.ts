import { z } from 'zod';
import { byteSize, count, httpUrl, port } from './values.js';

const timeZone = z.string().refine((name) => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}, 'expected an IANA time zone, such as Europe/Paris');

export const server = {
  DATABASE_URL: z
    .string('required: a postgres:// URL')
    .regex(/^postgres(ql)?:\/\//, 'expected a postgres:// URL')
    .describe("The network's PostgreSQL database. It may list a primary and its standbys."),
  DATABASE_POOL_SIZE: count
    .default(6)
    .describe('Connections per process for reads. Four more commit, renew leases and listen.'),
  MEMORY_LIMIT: byteSize
    .optional()
    .describe("The memory that the process may use, such as `1GiB`. Unset, its container's limit."),
  HOST: z.string().default('127.0.0.1').describe('The address to listen on.'),
  PORT: port.default(8000).describe('HTTP listens here, gRPC on the next port and metrics on the one after.'),
  PUBLIC_URL: httpUrl.optional().describe('Where outside callers reach the app. Cards are built from it.'),
  INTERNAL_URL: httpUrl.optional().describe('Where peers reach this replica.'),
  ORCHESTRATOR_URL: httpUrl.optional().describe('Where the app registers its agents. Unset, it serves alone.'),
  TIME_ZONE: timeZone
    .default('UTC')
    .describe('Where "today" and "tomorrow" are read. An app may declare its own default.'),
};
