import { createHmac } from 'node:crypto';
import type { Seal, SealHead } from '#persistence';
import { deriveKey } from '../keys/secrets.js';

/** What the first seal follows. */
export const GENESIS: SealHead = { seq: 0, lastId: '0', signature: '' };

export function sealingKeysOf(dataKeys: readonly string[]): Buffer[] {
  return dataKeys.map((secret) => deriveKey(secret, 'audit'));
}

export function signatureOf(seal: Omit<Seal, 'signature'>, key: Buffer): string {
  const { seq, afterId, lastId, sealedAt, previous, digest, marks } = seal;
  const fields = JSON.stringify([seq, afterId, lastId, sealedAt, previous, digest.toString('hex')]);
  return createHmac('sha256', key).update(fields).update(marks).digest('hex');
}

/** A head as it is logged, and as `rookery audit verify --head` takes it. */
export function formatHead({ seq, signature }: SealHead): string {
  return `${seq}:${signature}`;
}
