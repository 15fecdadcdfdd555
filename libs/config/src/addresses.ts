import { isIPv6 } from 'node:net';
import type { Settings } from './settings.js';

/** Where peers reach this replica. */
export function internalUrl({ INTERNAL_URL, HOST, PORT, TLS_CERT_FILE }: Settings): string {
  const host = HOST === '0.0.0.0' || HOST === '::' ? '127.0.0.1' : HOST;
  return INTERNAL_URL ?? `${TLS_CERT_FILE ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${PORT}`;
}

/** Where outside callers reach the app. */
export function publicUrl(settings: Settings): string {
  return settings.PUBLIC_URL ?? internalUrl(settings);
}
