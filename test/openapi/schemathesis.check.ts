import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { Socket, type TcpSocketConnectOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startNetwork } from 'rookery/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import cosine from '../../apps/agents/cosine/src/main.js';
import echo from '../../apps/agents/echo/src/main.js';
import sine from '../../apps/agents/sine/src/main.js';
import trip from '../../apps/agents/trip/src/main.js';
import weather from '../../apps/agents/weather/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { startForeignAgent } from '../../apps/orchestrator/test/registry/foreign-agent.js';

const CHECKS = 'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance';
const { SEED = '1', EXAMPLES = '25' } = process.env;

/** Behind the hooks that pin addresses: this process can connect only to these, and notes any other attempt. */
function confineTo(urls: string[]): string[] {
  const allowed = new Set(urls.map((url) => new URL(url).host));
  const strays: string[] = [];
  const connect = Reflect.get(Socket.prototype, 'connect') as (...args: unknown[]) => Socket;
  const spy = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (this: Socket, ...args: unknown[]) {
    const [first, second] = args.flat();
    const { host, port } = typeof first === 'object' ? (first as TcpSocketConnectOpts) : { host: second, port: first };
    const address = [host, port].join(':');
    if (allowed.has(address)) return connect.apply(this, args);
    strays.push(address);
    return this.destroy(new Error(`${address} is outside the check`));
  });
  onTestFinished(() => spy.mockRestore());
  return strays;
}

it.each(['orchestrator', 'trip'])(
  'finds no 5xx in %s, and no answer that breaks its schema',
  { timeout: 900_000 },
  async (app) => {
    const listener = await startForeignAgent();
    const env = { PUSH_ALLOW_PUBLIC: 'false', PUSH_ALLOW_HOSTS: new URL(listener.url).host };
    const network = await startNetwork({ apps: [orchestrator, cosine, echo, sine, trip, weather], env });
    const folder = await mkdtemp(join(tmpdir(), 'schemathesis-'));
    onTestFinished(() => network.close());
    onTestFinished(() => rm(folder, { recursive: true }));
    const strays = confineTo([listener.url, network.databaseUrl, ...Object.values(network.apps).map(({ url }) => url)]);

    const unlisted = await startForeignAgent();
    await network.fetch('/api/v1/agents', { body: { url: unlisted.url } });
    expect([unlisted.requests, strays.splice(0)[0]], 'the confinement holds').toEqual([[], new URL(unlisted.url).host]);

    const options = {
      '--header': `Authorization: Bearer ${await network.token()}`,
      '--checks': CHECKS,
      '--seed': SEED,
      '--max-examples': EXAMPLES,
      '--max-redirects': '0',
      '--suppress-health-check': 'all',
    };
    const run = spawn(
      'schemathesis',
      ['run', `${network.app(app).url}/openapi.json`, ...Object.entries(options).flat()],
      {
        cwd: folder,
        stdio: 'inherit',
        env: {
          PATH: process.env.PATH,
          PYTHONDONTWRITEBYTECODE: '1',
          PYTHONUTF8: '1',
          SCHEMATHESIS_HOOKS: join(import.meta.dirname, 'hooks.py'),
          LISTENER_URL: listener.url,
        },
      },
    );
    const [status] = (await once(run, 'exit')) as [number];
    expect({ status, strays }).toEqual({ status: 0, strays: [] });
  },
);
