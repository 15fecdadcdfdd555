import { createPublicKey, type JsonWebKey } from 'node:crypto';
import { base64url, flattenedVerify } from 'jose';
import { z } from 'zod';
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

/** Only the given keys count. A key that a signature points to (`jku`) would prove nothing, and is never fetched. */
export async function verifySignature(document: unknown, keys: readonly string[]): Promise<void> {
  const { data } = signedCard.safeParse(document);
  if (!data) throw new UnusableCard('A key was given, but the card has no signature');
  const { signatures, ...card } = data;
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
 * The specification signs the card's canonical JSON, and the official SDKs first drop its empty and unknown fields.
 * That would drop a 0.3 card's `url`, so their form counts only for a card whose interfaces it covers.
 */
async function signedForms(card: Record<string, unknown>): Promise<string[]> {
  const forms = [canonicalJson(card)];
  if (!Array.isArray(card.supportedInterfaces) || card.supportedInterfaces.length === 0) return forms;
  const { AgentCard, canonicalizeAgentCard } = await import('@a2a-js/sdk');
  return [...forms, canonicalizeAgentCard(AgentCard.fromJSON(card))];
}

/** RFC 8785. */
function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, member]) => `${JSON.stringify(key)}:${canonicalJson(member)}`).join(',')}}`;
}
