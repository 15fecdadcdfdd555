import { type ExecutionContext, Injectable } from '@nestjs/common';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { AuthGuard } from '@nestjs/passport';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config';
import { platformCaller } from '../caller.js';
import { InvalidToken, MissingToken } from '../refusals.js';
import { type Signer, Signers } from '../tokens/signers.js';
import { type Presentation, STRATEGY, type Verified } from './jwt.strategy.js';
import { RateLimits, type TokenBucket } from './rate-limits.js';

export interface Credential extends Verified {
  bucket: TokenBucket;
  signer?: Signer;
}

const CACHE_CHARACTERS = 16_000_000;

class PassportGuard extends AuthGuard(STRATEGY) {
  override handleRequest<User>(error: Error | null, user: User | false, info: Error, _context: ExecutionContext): User {
    if (error) throw error;
    if (user) return user;
    throw new InvalidToken(info.name === 'NotBeforeError' ? 'is not valid yet' : 'has an invalid signature');
  }
}

/** Turns an Authorization header into a caller: by passport the first time, and by one lookup after that. */
@Injectable()
export class Authenticator {
  private readonly passport = new PassportGuard();
  private readonly anonymous?: Credential;
  private readonly verified = new LRUCache<string, Credential>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: (_credential, header) => header.length,
  });

  constructor(
    private readonly signers: Signers,
    private readonly limits: RateLimits,
    settings: Settings,
  ) {
    if (!settings.AUTH_ALLOW_ANONYMOUS) return;
    const caller = platformCaller('anonymous', ['a2a']);
    this.anonymous = { caller, expiresAt: Infinity, bucket: limits.bucketOf(caller) };
  }

  recall(header: string | undefined, now: number): Credential | undefined {
    if (header === undefined) return this.anonymous;
    const credential = this.verified.get(header);
    return credential && now < credential.expiresAt && credential.signer?.isCurrent() ? credential : undefined;
  }

  async verify(header = ''): Promise<Credential> {
    const token = /^bearer +(\S+)$/i.exec(header)?.[1];
    if (!token) throw new MissingToken();
    const signer = await this.signers.of(token);
    const presentation: Presentation = { token, signer };
    await this.passport.canActivate(new ExecutionContextHost([presentation, {}]));
    const verified = presentation.user as Verified;
    const credential = { ...verified, signer, bucket: this.limits.bucketOf(verified.caller) };
    this.verified.set(header, credential);
    return credential;
  }
}
