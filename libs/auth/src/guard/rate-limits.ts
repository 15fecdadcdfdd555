import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Settings } from '#config';
import type { Caller } from '../caller.js';

export class TokenBucket {
  private tokens: number;
  private filledAt = Date.now();

  constructor(
    private readonly perSecond: number,
    private readonly burst: number,
  ) {
    this.tokens = burst;
  }

  take(now = Date.now()): boolean {
    this.tokens = Math.min(this.burst, this.tokens + (Math.max(0, now - this.filledAt) * this.perSecond) / 1000);
    this.filledAt = now;
    if (this.tokens < 1) return false;
    this.tokens -= 1;
    return true;
  }
}

/** One request may fan out into many calls, and it was already counted where it entered the network. */
const DELEGATED_ALLOWANCE = 20;
const MOST_BUCKETS = 50_000;

@Injectable()
export class RateLimits {
  /** Bounded by size rather than count, which would allocate for the bound at once. */
  private readonly callers = new LRUCache<string, TokenBucket>({ maxSize: MOST_BUCKETS, sizeCalculation: () => 1 });
  private readonly addresses = new LRUCache<string, TokenBucket>({ maxSize: MOST_BUCKETS, sizeCalculation: () => 1 });

  constructor(private readonly settings: Settings) {}

  /** All of a user's tokens share a bucket. Each agent that calls for the user has another. */
  bucketOf({ tenant, issuer, subject, actors: [actor] }: Caller): TokenBucket {
    const rate = this.settings.RATE_LIMIT_PER_SECOND * (actor ? DELEGATED_ALLOWANCE : 1);
    return bucketIn(this.callers, JSON.stringify([tenant, issuer, subject, actor]), rate, 2);
  }

  /** False once the address has failed too often. Valid tokens still pass, as a proxy gives everyone one address. */
  countFailure(address: string): boolean {
    return bucketIn(this.addresses, address, this.settings.AUTH_FAILURES_PER_SECOND, 10).take();
  }
}

function bucketIn(buckets: LRUCache<string, TokenBucket>, key: string, rate: number, seconds: number): TokenBucket {
  let bucket = buckets.get(key);
  if (!bucket) buckets.set(key, (bucket = new TokenBucket(rate, rate * seconds)));
  return bucket;
}
