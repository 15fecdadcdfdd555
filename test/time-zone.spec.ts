import { Agent, defineApp, Settings, Skill, type TaskContext } from 'rookery';
import { startNetwork } from 'rookery/testing';
import { expect, it, onTestFinished } from 'vitest';
import ticket from '../apps/agents/ticket/src/main.js';
import trip from '../apps/agents/trip/src/main.js';
import weather from '../apps/agents/weather/src/main.js';

@Agent({ name: 'clock', description: 'Tells its time zone' })
class Clock {
  @Skill({ id: 'zone', description: 'Tells its time zone', effects: 'none' })
  zone(task: TaskContext) {
    return task.timeZone;
  }
}

it.each([
  { zone: 'UTC' },
  { zone: 'Europe/Paris', defaults: { TIME_ZONE: 'Europe/Paris' }, env: { TIME_ZONE: '' } },
  { zone: 'Asia/Tokyo', defaults: { TIME_ZONE: 'Europe/Paris' }, env: { TIME_ZONE: 'Asia/Tokyo' } },
])('reads days in $zone, given the defaults $defaults and the environment $env', async ({ zone, defaults, env }) => {
  const network = await startNetwork({ apps: [defineApp({ agents: [Clock], defaults })], env });
  onTestFinished(() => network.close());
  expect((await network.send('clock', 'Which zone?', { skill: 'zone' })).text).toBe(zone);
});

it("keeps the travel samples in their cities' time zone", async () => {
  const network = await startNetwork({ apps: [ticket, trip, weather] });
  onTestFinished(() => network.close());
  const zones = Object.values(network.apps).map((app) => app.nest.get(Settings).TIME_ZONE);
  expect(zones).toEqual(['Asia/Shanghai', 'Asia/Shanghai', 'Asia/Shanghai']);
});
