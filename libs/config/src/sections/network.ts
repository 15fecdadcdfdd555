import { z } from 'zod';
import { count, duration, httpUrl } from './values.js';

export const network = {
  HEARTBEAT_INTERVAL: duration.prefault('5s').describe('How often an app renews its registration.'),
  HEALTH_CHECK_INTERVAL: duration.prefault('5s').describe('How often the orchestrator checks each instance.'),
  INSTANCE_EXPIRY: duration
    .prefault('30s')
    .describe('A replica that fails its checks is forgotten after this long without a heartbeat.'),
  DIRECTORY_POLL_INTERVAL: duration
    .prefault('5s')
    .describe('How often an app looks for changes to the registry that it was not told of.'),
  MAX_FOREIGN_RESPONSE_BYTES: count
    .default(64 * 1024 * 1024)
    .describe('The largest response or stream from a foreign agent.'),
  CONSUL_URL: httpUrl.optional().describe('A Consul agent, where apps register and which the orchestrator watches.'),
  CONSUL_TOKEN: z.string().optional().describe('An ACL token for Consul.'),
};
