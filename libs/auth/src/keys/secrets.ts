import { hkdfSync, randomBytes } from 'node:crypto';

export function generateSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** One secret serves several purposes, and none of the keys derived from it tells anything of another. */
export function deriveKey(secret: string, purpose: string, bytes = 32): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, 'rookery', purpose, bytes));
}
