import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startForeignAgent } from '../../apps/orchestrator/test/registry/foreign-agent.js';
import { loseReplies } from './browser.js';
import { button, enterToken, expire, home, network, signedIn, start, textOf } from './fixture.js';

const FORBIDDEN = 'Your token does not allow this';

/** The second user is of another tenant, and has `scope`. The chat has a suite of its own. */
const PAGES = [
  { place: 'agents?q=parrot', shows: 'recite', scope: 'approve', second: FORBIDDEN },
  { place: 'audit?subject=ines', shows: 'task.accepted', scope: 'admin', second: 'No entries found' },
  { place: 'tasks?owner=ines', shows: 'Hello from Ines', scope: 'admin', second: 'No tasks found' },
  { place: 'approvals', shows: 'A ferry', scope: 'approve', second: 'Nothing waits for you' },
  { place: 'workflows', shows: 'greeting', scope: 'a2a', second: 'Workflows' },
];

describe('interruptions', () => {
  let token: string;
  beforeAll(async () => {
    token = await network.token({ sub: 'ines', scope: 'a2a admin approve', tenant: 'nest' });
    await start(token, 'repeat', 'Hello from Ines');
    await start(await network.token({ sub: 'ivo', tenant: 'nest' }), 'claim', 'A ferry');
    const steps = [{ id: 'say', skill: 'repeat', input: 'hello' }];
    await network.json('/api/v1/workflows/greeting', { method: 'PUT', token, body: { steps } });
  });

  it.each(PAGES)(
    'leave $place as it was after a reload, a lost reply and an expired token, but not for a second user',
    async ({ place, shows, scope, second }) => {
      const page = await signedIn(place, token);
      const text = textOf(page.locator('main'));
      await expect.poll(text).toContain(shows);
      const restore = await loseReplies(page, 'GET', `${place.split('?')[0]}*`);
      await page.reload();
      await expect.poll(textOf(page.getByRole('alert'))).toContain('Cannot reach');
      await restore();
      // A page that refreshes by itself may take the button away first.
      await button(page, 'Try again').evaluateAll((buttons) => buttons.forEach((one) => one.click()));
      await expect.poll(text).toContain(shows);

      await expire(page, 'ines');
      await enterToken(page, token);
      await expect.poll(text).toContain(shows);
      expect(page.url()).toBe(`${home}#/${place}`);

      await expire(page, 'ines');
      await enterToken(page, await network.token({ sub: 'omar', scope, tenant: 'perch' }));
      await expect.poll(text).toContain(second);
      await page.getByRole('status', { name: 'Loading' }).waitFor({ state: 'detached' });
      expect(await text()).not.toContain(shows);
    },
  );

  it("keep an agent's registration through a lost reply and a reload, and register it once", async () => {
    const foreign = await startForeignAgent();
    const page = await signedIn('agents');
    const names = async () =>
      (await network.json<{ items: { name: string }[] }>('/api/v1/agents')).items.map(({ name }) => name);
    const before = await names();
    onTestFinished(async () => {
      await network.fetch('/api/v1/agents/crier', { method: 'DELETE' });
      foreign.stop();
    });
    await button(page, 'Register an agent').click();
    await page.getByLabel('URL').fill(foreign.url);
    await page.getByLabel('Name').fill('crier');
    const restore = await loseReplies(page, 'POST', 'agents');
    await button(page, 'Register').click();
    await expect.poll(textOf(page.getByRole('alert'))).toContain('Cannot reach');
    await restore();
    await page.reload();
    await button(page, 'Register an agent').click();
    await button(page, 'Register').click();
    await expect.poll(textOf(page.getByRole('alert'))).toContain('crier');
    expect((await names()).filter((name) => !before.includes(name))).toEqual(['crier']);
  });
});
