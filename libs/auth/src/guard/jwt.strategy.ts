import { Injectable } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import type { JWTPayload } from 'jose';
import { Strategy } from 'passport-jwt';
import { InvalidToken } from '../refusals.js';
import type { Identity } from '../tokens/network-claims.js';
import { ALGORITHMS, type Signer } from '../tokens/signers.js';

export const STRATEGY = 'rookery-jwt';

/** What passport gets in place of a request, whatever the transport. */
export interface Presentation {
  token: string;
  signer: Signer;
  user?: Verified;
}

export interface Verified extends Identity {
  expiresAt: number;
}

/** Passport has one registry per process, and apps share a process. So all that is an app's comes with the request. */
@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy, STRATEGY) {
  constructor() {
    super({
      jwtFromRequest: ({ token }: Presentation) => token,
      // jsonwebtoken takes a KeyObject, though the types of passport-jwt do not say so.
      secretOrKeyProvider: ({ signer }: Presentation, _token, done) => done(null, signer.key as unknown as Buffer),
      algorithms: [...ALGORITHMS],
      passReqToCallback: true,
      // An issuer's clock may run ahead, which `nbf` must allow for. Expiry gets no such allowance, below.
      ignoreExpiration: true,
      jsonWebTokenOptions: { clockTolerance: 30 },
    });
  }

  validate({ signer }: Presentation, claims: JWTPayload): Verified {
    if (typeof claims.exp !== 'number') throw new InvalidToken('has no expiry');
    const expiresAt = claims.exp * 1000;
    if (expiresAt <= Date.now()) throw new InvalidToken('has expired');
    return { ...signer.read(claims), expiresAt };
  }
}
