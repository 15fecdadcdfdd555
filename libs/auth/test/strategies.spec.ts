import { UnauthorizedException } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import { SignJWT } from 'jose';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadSettings } from '#config';
import { Database } from '#persistence';
import { createTestDatabase } from '#testing';
import { CallerStrategy, generateSecret, issueToken } from '../src/index.js';
import { startGuardedApp } from './guarded-app.js';

const [rootKey, secret] = [generateSecret(), generateSecret()];
const session = (sub, scopes = ['a2a'], key = secret) =>
  new SignJWT({ sub, scopes }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(key));

@CallerStrategy()
class SessionStrategy extends PassportStrategy(Strategy, 'session-token') {
  constructor() {
    const sources = [ExtractJwt.fromAuthHeaderAsBearerToken(), ExtractJwt.fromUrlQueryParameter('session')];
    super({ jwtFromRequest: ExtractJwt.fromExtractors(sources), secretOrKey: secret });
  }

  validate({ sub, scopes }) {
    if (sub === 'banned') throw new UnauthorizedException();
    return { issuer: 'shop', subject: sub, scopes };
  }
}

let store, database;
beforeAll(async () => {
  store = await createTestDatabase();
  database = await Database.open(loadSettings({ DATABASE_URL: store.url }));
});
afterAll(async () => {
  await database.close();
  await store.drop();
});

describe.each(['fastify', 'express'] as const)("an app's own passport strategy, on %s", (platform) => {
  let app, neighbour;
  beforeAll(async () => {
    app = await startGuardedApp(database, 'shop', { AUTH_ROOT_KEY: rootKey }, platform, [SessionStrategy]);
    neighbour = await startGuardedApp(database, 'other', { AUTH_ROOT_KEY: generateSecret() }, platform);
  });
  afterAll(() => Promise.all([app.nest.close(), neighbour.nest.close()]));

  it("reads the real request, and signs its user in beside the network's", async () => {
    const caller = { tenant: 'default', issuer: 'shop', subject: 'ann', scopes: ['a2a'], actors: [] };
    expect((await app.get('/me', await session('ann'))).body).toEqual(caller);
    expect((await app.get(`/me?session=${await session('ann')}`)).body).toEqual(caller);
    expect((await app.get('/me', await issueToken({ rootKey }, { sub: 'bob' }))).body.subject).toBe('bob');
  });

  it('gives each of many simultaneous requests its own caller', async () => {
    const names = Array.from({ length: 20 }, (_, n) => `user-${n}`);
    const tokens = await Promise.all(names.map((sub, n) => (n % 2 ? session(sub) : issueToken({ rootKey }, { sub }))));
    // An unknown key keeps its request in the strategy while the keys are reread.
    const unknown = await issueToken({ rootKey: generateSecret() });
    const answers = await Promise.all([unknown, ...tokens].map((token) => app.get('/me', token)));
    expect(answers.map(({ status, body }) => body.subject ?? status)).toEqual([401, ...names]);
  });

  it('lets in nobody else, and does not apply to another app in the process', async () => {
    const answers = [
      await app.get('/me'),
      await app.get('/me', await session('ann', ['a2a'], generateSecret())),
      await app.get('/me', await session('banned')),
      await neighbour.get('/me', await session('ann')),
      await app.get('/me', await session('ann', [])),
      await app.get('/me', await session(undefined)),
    ];
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401, 403, 500]);
  });
});
