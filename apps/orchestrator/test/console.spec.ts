import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import orchestrator from '../src/main.js';

let network: TestNetwork;
beforeAll(async () => void (network = await startNetwork({ apps: [orchestrator] })));
afterAll(() => network.close());

it('leads to the page, which runs only its own files', async () => {
  for (const path of ['/', '/console', '/console/']) {
    const page = await fetch(network.url + path);
    expect([page.url, page.headers.get('content-type')]).toEqual([
      `${network.url}/console/`,
      'text/html; charset=utf-8',
    ]);
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|http|\*/);
  }
});

it('serves each file that the page names, once, and no other', async () => {
  const page = await (await fetch(`${network.url}/console/`)).text();
  const files = Array.from(page.matchAll(/(?:src|href)="(.+?)"/g), ([, name]) => `${network.url}/console/${name}`);
  expect(files).toHaveLength(3);
  for (const file of files) {
    const { status, headers } = await fetch(file);
    const again = await fetch(file, { headers: { 'if-none-match': headers.get('etag')! } });
    expect([status, again.status]).toEqual([200, 304]);
  }
  expect((await fetch(`${network.url}/console/..%2F..%2F..%2Fpackage.json`)).status).toBe(404);
});
