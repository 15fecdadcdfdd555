import type { FastifyInstance } from 'fastify';
import { publicUrl, type Settings, SettingsError } from '#config';

/** Swagger UI styles its elements inline. No page needs an inline script. */
const CONTENT_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "object-src 'none'; base-uri 'self'; frame-ancestors 'none'";

/**
 * Adds security headers to every answer, and opens CORS to `CORS_ORIGINS` alone. Call it before routes are added.
 * The usual plugins do not fit: `@fastify/cors` sets its headers on the reply, where a stream that takes over the raw
 * response loses them, and `@fastify/helmet` builds its middleware anew for every request.
 */
export function applyBrowserPolicy(server: FastifyInstance, settings: Settings): void {
  const origins = new Set(settings.CORS_ORIGINS?.map(originOf));
  const always = Object.entries({
    'content-security-policy': CONTENT_POLICY,
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
    'referrer-policy': 'no-referrer',
    ...(publicUrl(settings).startsWith('https:') && { 'strict-transport-security': 'max-age=31536000' }),
    ...(origins.size > 0 && { vary: 'origin' }),
  });

  // The headers go on the raw response, so that a stream that takes it over has them too.
  server.addHook('onRequest', ({ method, headers }, reply, done) => {
    for (const [name, value] of always) reply.raw.setHeader(name, value);
    const { origin } = headers;
    if (origin === undefined || !(origins.has(origin) || origins.has('*'))) return done();
    reply.raw.setHeader('access-control-allow-origin', origin);
    reply.raw.setHeader('access-control-expose-headers', '*');
    if (method !== 'OPTIONS') return done();
    reply.raw.setHeader('access-control-allow-methods', 'GET, POST, PUT, PATCH, DELETE');
    reply.raw.setHeader('access-control-allow-headers', headers['access-control-request-headers'] ?? '');
    reply.raw.setHeader('access-control-max-age', '600');
    void reply.code(204).send();
  });
}

/** As a browser sends it: in lower case, with no path and no default port. */
function originOf(entry: string): string {
  if (entry === '*') return entry;
  if (/^https?:\/\//i.test(entry) && URL.canParse(entry)) return new URL(entry).origin;
  throw new SettingsError('CORS_ORIGINS: expected origins such as https://app.example.com, or *');
}
