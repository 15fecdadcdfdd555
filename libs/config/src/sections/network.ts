import { z } from 'zod';
import { count, duration, httpUrl, list } from './values.js';

/** Other programs take these variables without a scheme too. */
const proxyUrl = z
  .string()
  .transform((text) => (text.includes('://') ? text : `http://${text}`))
  .pipe(z.url('expected the URL of a proxy'));

export const network = {
  HTTPS_PROXY: proxyUrl.optional().describe('A proxy for `https` requests to models, foreign agents and webhooks.'),
  HTTP_PROXY: proxyUrl.optional().describe('The same for `http` requests.'),
  NO_PROXY: list
    .optional()
    .describe('Hosts, domains and address ranges that are reached directly, as loopback always is.'),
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
