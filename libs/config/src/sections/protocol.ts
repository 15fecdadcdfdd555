import { z } from 'zod';
import { count, duration, flag, list } from './values.js';

export const protocol = {
  PUBLIC_GRPC_URL: z
    .string()
    .regex(/^(https?:\/\/)?[^\s/]+:\d+$/, 'expected host:port')
    .optional()
    .describe('The `host:port` where outside callers reach gRPC. Cards list gRPC only if this is set.'),
  MAX_JSON_OBJECTS: count.default(1_000_000).describe('The most objects and arrays in a request.'),
  CARD_MAX_AGE: duration.prefault('5m').describe('How long clients may cache a card.'),
  STREAM_KEEP_ALIVE: duration.prefault('10s').describe('How often a stream shows proxies that it is alive.'),
  STREAM_STALL_TIMEOUT: duration.prefault('2m').describe('A stream whose client reads nothing for this long is cut.'),
  PUSH_ALLOW_HOSTS: list
    .refine((hosts) => hosts.every((host) => !/[/*@]/.test(host)), 'expected host or host:port entries')
    .default([])
    .describe('`host` or `host:port` entries that webhooks may reach although they are private.'),
  PUSH_ALLOW_PUBLIC: flag.default(true).describe('`false` delivers webhooks to `PUSH_ALLOW_HOSTS` alone.'),
  PUSH_TIMEOUT: duration.prefault('10s').describe('For one request to a webhook.'),
  PUSH_BACKOFF: duration.prefault('500ms').describe('The wait after a failed delivery. It doubles, up to 10 minutes.'),
  PUSH_MAX_ATTEMPTS: count.default(150).describe('Failures in a row, after which a webhook is given up.'),
  PUSH_CONCURRENCY: count.default(64).describe('Webhooks that one replica delivers to at once.'),
  MAX_PUSH_CONFIGS: count.default(10).describe('The most webhooks on one task.'),
};
