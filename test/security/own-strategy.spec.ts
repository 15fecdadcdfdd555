import { Client, credentials } from '@grpc/grpc-js';
import { PassportStrategy } from '@nestjs/passport';
import { SignJWT } from 'jose';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { Agent, CallerStrategy, defineApp, Skill } from 'rookery';
import { startNetwork } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import { generateSecret } from '#auth';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { A2A_CALLS } from './a2a-calls.js';
import { desk } from './booking-apps.js';

const secret = generateSecret();

@CallerStrategy()
class SessionStrategy extends PassportStrategy(Strategy, 'session-token') {
  constructor() {
    super({ jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(), secretOrKey: secret });
  }

  validate({ sub }) {
    return { issuer: 'shop', subject: sub, tenant: 'acme', scopes: ['a2a', 'tickets:book'] };
  }
}

@Agent({ name: 'shop', description: 'Sells seats', calls: ['desk/book'] })
class ShopAgent {
  @Skill({ id: 'buy', description: 'Buys a seat', effects: 'none' })
  async buy(task) {
    return (await task.call('desk/book', 'a seat')).text;
  }
}

it("serves the user of an app's own strategy on every binding, and delegates for them", async () => {
  const shop = defineApp({ agents: [ShopAgent], providers: [SessionStrategy] });
  const network = await startNetwork({ apps: [orchestrator, desk, shop] });
  const { url } = network.app('shop');
  const grpc = new Client(`127.0.0.1:${Number(new URL(url).port) + 1}`, credentials.createInsecure());
  onTestFinished(() => (grpc.close(), network.close()));
  const token = await new SignJWT({ sub: 'ann' }).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(secret));

  const sends = A2A_CALLS.filter(({ name }) => /SendMessage|message[/:]send/.test(name));
  expect(sends.map(({ name }) => name)).toContain('gRPC 1.0 SendMessage');
  for (const send of sends) {
    const attempt = { url: `${url}/agents/shop`, grpc, skill: 'buy' };
    expect((await send.make({ ...attempt, token })).text).toContain('booked for ann through shop');
    expect((await send.make(attempt)).status).toBe(401);
  }
});
