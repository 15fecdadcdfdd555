import type { KeyObject } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { decodeJwt, decodeProtectedHeader, type JWTPayload, type ProtectedHeaderParameters } from 'jose';
import { Settings } from '#config';
import { AppIdentity } from '../app-identity.js';
import { NETWORK } from '../caller.js';
import { Forbidden, InvalidToken, keysUnavailable } from '../refusals.js';
import { OidcProvider } from '../trust/oidc-provider.js';
import { TrustStore } from '../trust/trust-store.js';
import { APP_ISSUER, type Identity, readAppClaims, readUserClaims } from './network-claims.js';
import { readProviderClaims } from './provider-claims.js';

/** Who a token says signed it. The key decides how the claims are read, never the other way round. */
export interface Signer {
  key: KeyObject;
  read(claims: JWTPayload): Identity;
  /** False once the keys or revocations that this rests on have changed. */
  isCurrent(): boolean;
}

@Injectable()
export class Signers {
  constructor(
    private readonly trust: TrustStore,
    private readonly provider: OidcProvider,
    private readonly app: AppIdentity,
    private readonly settings: Settings,
  ) {}

  /** An unknown key may be a new one, so it is looked for once more before the token is refused. */
  async of(token: string): Promise<Signer> {
    const { header, issuer } = peek(token);
    const isOurs = isOfNetwork(issuer);
    if (!isOurs && !this.provider.isNamedBy(issuer)) throw new InvalidToken('has the wrong issuer');
    const source = isOurs ? this.trust : this.provider.keys;
    const find = () => (isOurs ? this.inNetwork(header) : this.atProvider(header));

    const signer = find() ?? (await source.refresh().then(find));
    if (signer) return signer;
    throw source.failing ? keysUnavailable() : new InvalidToken('is signed with an unknown or revoked key');
  }

  /** Whether a token that was accepted earlier has lost its key, client or grant since. Expiry is not revocation. */
  async isRevoked(authorization = ''): Promise<boolean> {
    const token = authorization.replace(/^bearer +/i, '');
    try {
      const claims = decodeJwt(token);
      if (isOfNetwork(claims.iss) || this.provider.isNamedBy(claims.iss)) (await this.of(token)).read(claims);
      return false;
    } catch (error) {
      return error instanceof InvalidToken || error instanceof Forbidden;
    }
  }

  private inNetwork({ kid = '' }: ProtectedHeaderParameters): Signer | undefined {
    const trust = this.trust.current;
    const { key, enrolment } = trust.keys.get(kid) ?? {};
    if (!key) return undefined;
    return {
      key: key.object,
      read: (claims) =>
        enrolment ? readAppClaims(claims, enrolment, this.app) : readUserClaims(claims, trust.revokedClients),
      isCurrent: () => this.trust.current === trust,
    };
  }

  private atProvider({ kid, alg }: ProtectedHeaderParameters): Signer | undefined {
    const published = this.provider.keys.current;
    const key = published?.keys.find((key) => (kid === undefined || key.kid === kid) && (key.alg ?? alg) === alg);
    if (!published || !key) return undefined;
    return {
      key: key.object,
      read: (claims) => readProviderClaims(claims, published.issuer, this.settings),
      isCurrent: () => this.provider.keys.current === published,
    };
  }
}

/** Only asymmetric ones: with HMAC, a public key could be passed off as the secret. */
export const ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512', 'ES256', 'ES384', 'ES512'] as const;

function isOfNetwork(issuer: unknown): boolean {
  return issuer === NETWORK || issuer === APP_ISSUER;
}

function peek(token: string): { header: ProtectedHeaderParameters; issuer: unknown } {
  let header: ProtectedHeaderParameters, issuer: unknown;
  try {
    [header, issuer] = [decodeProtectedHeader(token), decodeJwt(token).iss];
  } catch {
    throw new InvalidToken('is not a JWT');
  }
  if (!ALGORITHMS.some((alg) => alg === header.alg)) throw new InvalidToken('uses an algorithm that is not accepted');
  if (header.crit !== undefined) throw new InvalidToken('needs an extension that is not supported');
  return { header, issuer };
}
