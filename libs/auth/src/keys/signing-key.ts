import { createECDH, createPrivateKey, createPublicKey, hash, type KeyObject, sign, verify } from 'node:crypto';
import { type JWK, type JWTPayload, SignJWT } from 'jose';
import { deriveKey } from './secrets.js';

export const ALGORITHM = 'ES256';
const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

/** A signature made for one purpose is worthless for another. */
export type Purpose = 'enrolment' | 'signing-key' | 'attestation';

export class PublicKey {
  /** The RFC 7638 thumbprint. */
  readonly id: string;
  readonly jwk: JWK;

  constructor(readonly object: KeyObject) {
    const { crv, kty, x, y } = object.export({ format: 'jwk' });
    if (crv !== 'P-256') throw new TypeError('Expected a P-256 key');
    this.id = hash('sha256', JSON.stringify({ crv, kty, x, y }), 'base64url');
    this.jwk = { kty, crv, x, y, kid: this.id, alg: ALGORITHM, use: 'sig' };
  }

  /** Reads what `toString` gives: SPKI in base64url, which fits a setting. */
  static parse(text: string): PublicKey | undefined {
    try {
      return new PublicKey(createPublicKey({ key: Buffer.from(text, 'base64url'), format: 'der', type: 'spki' }));
    } catch {
      return undefined;
    }
  }

  verifies(purpose: Purpose, text: string, signature: string): boolean {
    const key = { key: this.object, dsaEncoding: 'ieee-p1363' } as const;
    return verify('sha256', Buffer.from(`${purpose}\n${text}`), key, Buffer.from(signature, 'base64url'));
  }

  toString(): string {
    return this.object.export({ format: 'der', type: 'spki' }).toString('base64url');
  }
}

/** A key pair that follows from a secret, so that any random string can be a private key. */
export class SigningKey {
  readonly object: KeyObject;
  readonly public: PublicKey;

  constructor(secret: string) {
    // FIPS 186-5, A.2.1: with 64 spare bits, the reduction has no bias that matters.
    const scalar = (BigInt(`0x${deriveKey(secret, 'signing', 40).toString('hex')}`) % (P256_ORDER - 1n)) + 1n;
    const d = Buffer.from(scalar.toString(16).padStart(64, '0'), 'hex');
    const curve = createECDH('prime256v1');
    curve.setPrivateKey(d);
    const point = curve.getPublicKey();
    const [x, y] = [point.toString('base64url', 1, 33), point.toString('base64url', 33)];
    const key = { kty: 'EC', crv: 'P-256', x, y, d: d.toString('base64url') };
    this.object = createPrivateKey({ key, format: 'jwk' });
    this.public = new PublicKey(createPublicKey(this.object));
  }

  sign(purpose: Purpose, text: string): string {
    const key = { key: this.object, dsaEncoding: 'ieee-p1363' } as const;
    return sign('sha256', Buffer.from(`${purpose}\n${text}`), key).toString('base64url');
  }

  signToken(claims: JWTPayload, ttlMs: number): Promise<string> {
    const now = Date.now();
    return new SignJWT(claims)
      .setProtectedHeader({ alg: ALGORITHM, typ: 'at+jwt', kid: this.public.id })
      .setIssuedAt(Math.floor(now / 1000))
      .setExpirationTime(Math.ceil((now + ttlMs) / 1000))
      .sign(this.object);
  }
}
