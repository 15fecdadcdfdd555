import { Injectable, type OnModuleInit, UnauthorizedException } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { LRUCache } from 'lru-cache';
import passport from 'passport';
import { z } from 'zod';
import { Settings } from '#config';
import { DEFAULT_TENANT, platformCaller } from '../caller.js';
import { principalName, scopeName } from '../names.js';
import { InvalidToken, missingToken, GuardRefusal } from '../refusals.js';
import type { Identity } from '../tokens/network-claims.js';
import type { GuardedRequest } from './guarded-request.js';
import { bearerTokenOf, JwtStrategy, type PassportRequest, VerifiedToken } from './jwt.strategy.js';
import { RateLimits, type TokenBucket } from './rate-limits.js';

/**
 * Marks a passport strategy among the app's providers as a further way to sign in. It is tried for a request that has
 * no token of the network or its provider, and its `validate` returns a `StrategyUser`. docs/nest.md has an example.
 */
export const CallerStrategy = DiscoveryService.createDecorator<void>();

const userSchema = z.object({
  issuer: principalName,
  subject: principalName,
  tenant: principalName.default(DEFAULT_TENANT),
  scopes: z.array(scopeName),
});
export type StrategyUser = z.input<typeof userSchema>;

export interface Credential extends Identity {
  bucket: TokenBucket;
  /** Unset for a caller whom no JWT names. */
  token?: VerifiedToken;
}

const CACHE_CHARACTERS = 16_000_000;

/** Finds a request's caller: by passport, or by one lookup for a token that passport has verified before. */
@Injectable()
export class Authenticator implements OnModuleInit {
  /** Instances and not names: passport has one registry a process, and apps may share a process. */
  private strategies: object[] = [];
  private readonly anonymous?: Credential;
  private readonly verified = new LRUCache<string, Credential>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (_credential, header) => header.length,
  });

  constructor(
    private readonly jwt: JwtStrategy,
    private readonly discovery: DiscoveryService,
    private readonly limits: RateLimits,
    settings: Settings,
  ) {
    if (settings.AUTH_ALLOW_ANONYMOUS)
      this.anonymous = this.withBucket({ caller: platformCaller('anonymous', ['a2a']) });
  }

  onModuleInit(): void {
    const added = this.discovery.getProviders({ metadataKey: CallerStrategy.KEY });
    this.strategies = [this.jwt, ...added.map(({ instance }) => instance as object)];
  }

  recall(header: string | undefined, now: number): Credential | undefined {
    if (header === undefined) return this.strategies.length === 1 ? this.anonymous : undefined;
    const known = this.verified.get(header);
    return known?.token && now < known.token.expiresAt && known.token.signer.isCurrent() ? known : undefined;
  }

  async verify(guarded: GuardedRequest): Promise<Credential> {
    const [request, response] = guarded.forPassport();
    const header = request.headers.authorization;
    const { user, failure } = await this.authenticate(request, response);
    if (user instanceof VerifiedToken) {
      const credential = { ...this.withBucket(user.identity), token: user };
      this.verified.set(header!, credential);
      return credential;
    }
    if (user) {
      const { data, error } = userSchema.safeParse(user);
      if (error) throw new TypeError(`A @CallerStrategy() returned no StrategyUser: ${z.prettifyError(error)}`);
      return this.withBucket({ caller: { ...data, actors: [] } });
    }
    if (header === undefined && this.anonymous) return this.anonymous;
    if (!bearerTokenOf(request)) throw missingToken();
    if (failure instanceof GuardRefusal) throw failure;
    throw new InvalidToken(failure?.name === 'NotBeforeError' ? 'is not valid yet' : 'has an invalid signature');
  }

  /** `failure` is why the first strategy, the JWT's, found no user. */
  private authenticate(request: PassportRequest, response: unknown): Promise<{ user?: unknown; failure?: Error }> {
    return new Promise((resolve, reject) => {
      const done = (error?: Error | null, user?: unknown, failures?: Error[]) => {
        if (!error) resolve({ user, failure: failures?.[0] });
        else reject(error instanceof UnauthorizedException ? new InvalidToken('is not accepted') : error);
      };
      // Passport writes a request's callbacks onto the strategy, and copies only one that it finds by name.
      const copies = this.strategies.map((strategy) => Object.create(strategy) as string);
      const middleware = passport.authenticate(copies, { session: false }, done);
      (middleware as (...args: unknown[]) => void)(request, response, done);
    });
  }

  private withBucket(identity: Identity): Credential {
    return { ...identity, bucket: this.limits.bucketOf(identity.caller) };
  }
}
