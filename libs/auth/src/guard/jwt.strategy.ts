import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import type { JWTPayload } from 'jose';
import { Strategy } from 'passport-jwt';
import { InvalidToken } from '../refusals.js';
import type { Identity } from '../tokens/network-claims.js';
import { ALGORITHMS, type Signer, Signers } from '../tokens/signers.js';

export interface PassportRequest {
  headers: IncomingHttpHeaders;
}

export class VerifiedToken {
  constructor(
    readonly identity: Identity,
    readonly expiresAt: number,
    readonly signer: Signer,
  ) {}
}

export function bearerTokenOf({ headers }: PassportRequest): string | null {
  return /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? null;
}

/** Verifies the network's own tokens, and those of its OIDC provider. */
@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy, 'rookery-jwt') {
  /** passport-jwt does not tell `validate` which key it used, and the key decides how the claims are read. */
  private readonly signerOf = new WeakMap<PassportRequest, Signer>();

  constructor(signers: Signers) {
    super({
      jwtFromRequest: bearerTokenOf,
      secretOrKeyProvider: (request: PassportRequest, token: string, done) =>
        void signers.of(token).then((signer) => {
          this.signerOf.set(request, signer);
          // jsonwebtoken takes a KeyObject, though the types of passport-jwt do not say so.
          done(null, signer.key as unknown as Buffer);
        }, done),
      algorithms: [...ALGORITHMS],
      passReqToCallback: true,
      // An issuer's clock may run ahead, which `nbf` must allow for. Expiry gets no such allowance, below.
      ignoreExpiration: true,
      jsonWebTokenOptions: { clockTolerance: 30 },
    });
  }

  validate(request: PassportRequest, claims: JWTPayload): VerifiedToken {
    if (typeof claims.exp !== 'number') throw new InvalidToken('has no expiry');
    if (claims.exp * 1000 <= Date.now()) throw new InvalidToken('has expired');
    const signer = this.signerOf.get(request)!;
    return new VerifiedToken(signer.read(claims), claims.exp * 1000, signer);
  }
}
