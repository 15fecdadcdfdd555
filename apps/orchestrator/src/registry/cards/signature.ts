import { createPublicKey, type JsonWebKey } from 'node:crypto';
import type { AgentCard as SdkCard } from '@a2a-js/sdk';
import { base64url, flattenedVerify } from 'jose';
import { z } from 'zod';
import { isIndex } from '#protocol';
import { UnusableCard } from './card.js';

const jwk = z.looseObject({ kty: z.string() });

/** Gives PEM public keys, so that a private key pasted by mistake is never stored. */
export const cardKeySchema = z
  .union([z.string().max(16_384), jwk, z.object({ keys: z.array(jwk).min(1).max(10) })])
  .transform((given, context) => {
    const keys = typeof given === 'string' || 'kty' in given ? [given] : given.keys;
    try {
      return keys.map((key) =>
        createPublicKey(typeof key === 'string' ? key.trim() : { key: key as JsonWebKey, format: 'jwk' })
          .export({ type: 'spki', format: 'pem' })
          .toString(),
      );
    } catch {
      context.addIssue('expected a public key: PEM text, a JWK or a JWK set');
      return z.NEVER;
    }
  });

const signedCard = z.looseObject({
  signatures: z
    .array(z.object({ protected: z.string(), signature: z.string() }))
    .min(1)
    .max(10),
});

/** The signed forms are copies, made key by key, in which a key such as "1000" takes 12 KiB. */
const MOST_INDEX_KEYS = 1000;

function indexKeysIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const own = Array.isArray(value) ? 0 : Object.keys(value).filter(isIndex).length;
  return Object.values(value).reduce((sum: number, member) => sum + indexKeysIn(member), own);
}

/** Only the given keys count. A key that a signature points to (`jku`) would prove nothing, and is never fetched. */
export async function verifySignature(document: unknown, keys: readonly string[]): Promise<void> {
  const { data } = signedCard.safeParse(document);
  if (!data) throw new UnusableCard('A key was given, but the card has no signature');
  const { signatures, ...card } = data;
  if (indexKeysIn(card) > MOST_INDEX_KEYS)
    throw new UnusableCard(`A signed card may have at most ${MOST_INDEX_KEYS} keys that are numbers`);
  const attempts = (await signedForms(card)).flatMap((form) =>
    signatures.flatMap((signature) =>
      keys.map((key) => flattenedVerify({ ...signature, payload: base64url.encode(form) }, createPublicKey(key))),
    ),
  );
  await Promise.any(attempts).catch(() => {
    throw new UnusableCard("The card's signature does not match the given key");
  });
}

/**
 * The specification signs the card's canonical JSON, and each official SDK first drops some empty or default fields.
 * Every form here covers all that Rookery reads of the card.
 */
async function signedForms(card: Record<string, unknown>): Promise<string[]> {
  // The SDKs' form of a 1.0 card would leave a 0.3 card's `url` unsigned.
  const isLegacy = !Array.isArray(card.supportedInterfaces) || card.supportedInterfaces.length === 0;
  if (isLegacy) return [canonicalJson(card), legacyPythonForm(card)];
  const { AgentCard, canonicalizeAgentCard } = await import('@a2a-js/sdk');
  // The JavaScript SDK loses the security schemes of a card that it signs in its own, decoded form.
  const sdkForms = [card as unknown as SdkCard, AgentCard.fromJSON(card)].map(canonicalizeAgentCard);
  return [canonicalJson(card), ...sdkForms];
}

/** As version 0.3 of the Python SDK signs: in ASCII, and without what its model takes for a default. */
function legacyPythonForm({ protocolVersion, preferredTransport, securitySchemes, ...card }: Record<string, unknown>) {
  const schemes = Object.entries((securitySchemes ?? {}) as Record<string, object>);
  const form = withoutEmpty({
    ...card,
    protocolVersion: protocolVersion === '0.3.0' ? null : protocolVersion,
    preferredTransport: preferredTransport === 'JSONRPC' ? null : preferredTransport,
    securitySchemes: Object.fromEntries(schemes.map(([name, scheme]) => [name, { ...scheme, type: null }])),
  });
  return canonicalJson(form).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function withoutEmpty(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value === '' ? null : (value ?? null);
  const kept = Object.entries(value)
    .map(([key, member]) => [key, withoutEmpty(member)] as const)
    .filter(([, member]) => member !== null);
  if (kept.length === 0) return null;
  return Array.isArray(value) ? kept.map(([, member]) => member) : Object.fromEntries(kept);
}

/** RFC 8785. */
function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, member]) => `${JSON.stringify(key)}:${canonicalJson(member)}`).join(',')}}`;
}
