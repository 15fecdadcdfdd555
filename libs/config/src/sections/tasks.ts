import { count, duration } from './values.js';

export const tasks = {
  MAX_REQUEST_BYTES: count.default(16 * 1024 * 1024).describe('The largest request.'),
  MAX_JSON_DEPTH: count.default(100).describe('The deepest nesting in a request.'),
  MAX_PARTS: count.default(1000).describe('The most parts in a message.'),
  MAX_IDENTIFIER_LENGTH: count.default(256).describe('The longest message, task or context id.'),
  MAX_HOPS: count.default(8).describe('The longest chain of delegation.'),
  MAX_TASK_BYTES: count.default(256 * 1024 * 1024).describe("The most that one task's log may hold."),
  MAX_CONCURRENT_RUNS: count.default(5000).describe('Runs per agent and replica. The excess queues in PostgreSQL.'),
  MAX_QUEUED_TASKS: count.default(10_000).describe('Queued tasks per agent, past which a send gets 503.'),
  MAX_STREAMS: count.default(20_000).describe('Open streams and blocked sends per replica.'),
  MAX_ATTEMPTS: count.default(3).describe('Crashes that one turn may cause, and tries of one call.'),
  LEASE: duration.prefault('10s').describe('How long a silent replica keeps its tasks.'),
  MAX_BLOCKED: duration.prefault('1m').describe('How long a replica whose event loop is blocked renews its leases.'),
  TASK_TIMEOUT: duration.prefault('1h').describe('Work per task. Waiting and downtime are not work.'),
  CONNECT_TIMEOUT: duration.prefault('5s').describe('To connect to a peer, a webhook or the database.'),
  CALL_TIMEOUT: duration.optional().describe("For one attempt of a delegated call. Unset, the task's own time."),
  DRAIN_TIMEOUT: duration.prefault('5m').describe('How long running tasks get to finish on shutdown.'),
  RETAIN_FINISHED: duration.optional().describe('Finished tasks are deleted after this long. Unset, never.'),
  RETAIN_WAITING: duration.optional().describe('Unanswered tasks are canceled after this long. Unset, never.'),
};
