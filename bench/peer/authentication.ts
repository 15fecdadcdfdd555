import { createPublicKey, type KeyObject } from 'node:crypto';
import type { User } from '@a2a-js/sdk/server';
import type { UserBuilder as HttpUserBuilder } from '@a2a-js/sdk/server/express';
import type { UserBuilder as GrpcUserBuilder } from '@a2a-js/sdk/server/grpc';
import type { RequestHandler } from 'express';
import passport from 'passport';
import { ExtractJwt, Strategy } from 'passport-jwt';

/** Parsed once: given as PEM, the key would be parsed again for each request. */
export function parsePublicKey(publicKey: string): KeyObject {
  return createPublicKey({ key: Buffer.from(publicKey, 'base64url'), format: 'der', type: 'spki' });
}

/** Checks the very tokens that Rookery gets, with passport-jwt, as the SDK's authentication sample does. */
export function authentication(publicKey: string) {
  passport.use(
    new Strategy(
      {
        jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(),
        secretOrKey: parsePublicKey(publicKey) as unknown as Buffer,
        algorithms: ['ES256'],
        issuer: 'rookery',
        audience: 'rookery',
      },
      ({ sub }: { sub: string }, done) => done(null, { isAuthenticated: true, userName: sub } satisfies User),
    ),
  );
  const httpUser: HttpUserBuilder = async (request) => request.user as User;
  const grpcUser: GrpcUserBuilder = (call) =>
    new Promise((resolve, reject) => {
      const settle = (error: unknown, user: User | false) => (user ? resolve(user) : reject(error ?? 'Invalid token'));
      const authenticate = passport.authenticate('jwt', { session: false }, settle) as (request: object) => void;
      authenticate({ headers: call.metadata.getMap() });
    });
  return { middleware: passport.authenticate('jwt', { session: false }) as RequestHandler, httpUser, grpcUser };
}
