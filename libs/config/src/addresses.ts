import { isIPv6 } from 'node:net';
import type { Settings } from './settings.js';

/** Where peers reach this replica. */
export function internalUrl({ INTERNAL_URL, HOST, PORT, TLS_CERT_FILE }: Settings): string {
  const host = HOST === '0.0.0.0' || HOST === '::' ? '127.0.0.1' : HOST;
  return INTERNAL_URL ?? `${TLS_CERT_FILE ? 'https' : 'http'}://${joinHostPort(host, PORT)}`;
}

/** Where outside callers reach the app. */
export function publicUrl(settings: Settings): string {
  return settings.PUBLIC_URL ?? internalUrl(settings);
}

/** The MCP endpoint, by the name that OAuth clients are told to ask a token for. */
export function mcpResource(settings: Settings): string {
  return `${publicUrl(settings)}/mcp`;
}

export function joinHostPort(host: string, port: number | string): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Without the brackets that a URL puts around an IPv6 address. */
export function hostOf({ hostname }: Pick<URL, 'hostname'>): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** An HTTP URL leaves out its scheme's own port. */
export function portOf({ port, protocol }: Pick<URL, 'port' | 'protocol'>): string {
  return port || (protocol === 'https:' ? '443' : '80');
}
