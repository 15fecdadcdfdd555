import { createHmac } from 'node:crypto';
import type { ChainStart, Seal, SealHead } from '#persistence';

/** What the first seal follows. */
export const GENESIS: SealHead = { seq: 0, lastId: '0', signature: '' };

/** The first key signs seals, and any of the keys verifies them. */
export class SealKeys {
  readonly #keys: readonly Buffer[];

  constructor(keys: readonly Buffer[]) {
    this.#keys = keys;
  }

  get available(): boolean {
    return this.#keys.length > 0;
  }

  sign(content: Omit<Seal, 'signature'>): Seal {
    return { ...content, signature: signatureOf(content, this.#keys[0] as Buffer) };
  }

  isAuthentic(seal: Seal): boolean {
    return this.#keys.some((key) => signatureOf(seal, key) === seal.signature);
  }

  /** Vouches that the chain may begin after this seal. */
  startAfter({ seq, lastId, signature }: SealHead): ChainStart {
    return { seq, lastId, signature, proof: proofOf({ seq, lastId, signature }, this.#keys[0] as Buffer) };
  }

  isAuthenticStart(start: ChainStart): boolean {
    return this.#keys.some((key) => proofOf(start, key) === start.proof);
  }
}

function signatureOf(seal: Omit<Seal, 'signature'>, key: Buffer): string {
  const { seq, afterId, lastId, sealedAt, previous, digest, marks } = seal;
  const fields = JSON.stringify(['seal', seq, afterId, lastId, sealedAt, previous, digest.toString('hex')]);
  return createHmac('sha256', key).update(fields).update(marks).digest('hex');
}

function proofOf({ seq, lastId, signature }: SealHead, key: Buffer): string {
  return createHmac('sha256', key)
    .update(JSON.stringify(['start', seq, lastId, signature]))
    .digest('hex');
}

/** A head as it is logged, and as `rookery audit verify --head` takes it. */
export function formatHead({ seq, signature }: SealHead): string {
  return `${seq}:${signature}`;
}
