import { z } from 'zod';

/** A tenant, subject or issuer. It is stored and compared as text, so it must be text that survives both. */
export const principalName = z
  .string()
  // As a `pattern` in OpenAPI, the expression would lose its flag, and with that its meaning.
  .refine(
    (text) => /^[^\p{Cc}\p{Cs}]{1,256}$/u.test(text),
    'expected 1 to 256 characters, none of them a control character',
  )
  .meta({ minLength: 1, maxLength: 256 });

/** RFC 6749, section 3.3. */
export const scopeName = z.string().regex(/^[!#-[\]-~]{1,256}$/, 'expected a scope, with no spaces or quotes');

export const appName = z.string().regex(/^[a-z\d][a-z\d-]{0,62}$/, 'expected lower-case letters, digits and hyphens');

/** A seal's number and signature, as the logs give them. */
export const chainHead = z
  .string()
  .regex(/^\d{1,9}:[\da-f]{64}$/, 'expected a head as it was logged: a number, a colon and 64 hex digits');

export function splitScopes(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}
