import type { Browser, Page } from 'playwright-core';
import { Agent, defineApp, reply as withData, Skill, type TaskContext, TaskFailure } from 'rookery';
import { ChatModel, functionTool } from 'rookery/model';
import { type ScriptedModel, startNetwork, startScriptedModel, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll } from 'vitest';
import { z } from 'zod';
import calculator from '../../apps/agents/calculator/src/main.js';
import cosine from '../../apps/agents/cosine/src/main.js';
import sine from '../../apps/agents/sine/src/main.js';
import ticket from '../../apps/agents/ticket/src/main.js';
import trip from '../../apps/agents/trip/src/main.js';
import weather from '../../apps/agents/weather/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { launchBrowser, openTab } from './browser.js';
import { AUDIENCE, LoginServer } from './login-server.js';

@Agent({ name: 'parrot', description: 'Repeats and recites' })
class Parrot {
  @Skill({ id: 'repeat', description: 'Repeats what it hears', examples: ['Parrot, repeat this'], effects: 'none' })
  repeat(task: TaskContext) {
    return task.content;
  }

  @Skill({ id: 'recite', description: 'Recites an endless poem', examples: ['Recite a poem'], effects: 'none' })
  async recite(task: TaskContext) {
    await task.stream(async function* () {
      yield* ['Once upon ', 'a midnight'];
      await new Promise((resolve) => task.signal.addEventListener('abort', resolve));
    });
  }
}

export const office = { payments: [] as string[], isLedgerDown: false };

@Agent({ name: 'office', description: 'Pays, asks and waits' })
class Office {
  @Skill({ id: 'pay', description: 'Pays and books', effects: 'keyed', confirm: false })
  async pay(task: TaskContext) {
    await task.step('pay', () => office.payments.push(task.text));
    await task.step('book', () => {
      if (office.isLedgerDown) throw new TaskFailure('The ledger is down', { code: 'ledger_down' });
    });
    return `Paid, with ${task.content.files.length} files`;
  }

  @Skill({ id: 'lunch', description: 'Takes an order for lunch', effects: 'none' })
  async lunch(task: TaskContext) {
    const dish = await task.ask(withData('Which dish?', { choices: ['Soup', 'Salad'] }));
    const schema = { type: 'object', properties: { guests: { type: 'integer' } }, required: ['guests'] };
    return `${dish.text} for ${JSON.stringify((await task.ask(withData('For whom?', { schema }))).data)}`;
  }

  @Skill({ id: 'claim', description: 'Claims expenses', effects: 'none' })
  async claim(task: TaskContext) {
    const decision = await task.approval('manager', { text: task.text, data: { amount: 400 }, scope: 'approve' });
    return `${decision.outcome}: ${decision.comment}`;
  }
}

@Agent({ name: 'guide', description: 'Advises travellers' })
class Guide {
  constructor(private readonly model: ChatModel) {}

  @Skill({ id: 'advise', description: 'Advises on a fare', effects: 'none' })
  async advise(task: TaskContext) {
    const fare = functionTool({ name: 'fare', description: 'A fare', input: z.object({}), run: () => 12 });
    return (await this.model.useTools(task, 'plan', { instructions: 'Advise.', input: task.text, tools: [fare] })).text;
  }
}

const WEEKEND = {
  description: 'Plans a day out in two cities, and adds up the fares',
  inputs: { day: { type: 'string', description: 'Such as tomorrow' }, fare: { type: 'number', default: 553 } },
  steps: [
    { id: 'beijing', skill: 'plan_trip', input: 'Should I go hiking in Beijing ${input.day}?' },
    { id: 'shanghai', skill: 'plan_trip', input: 'Should I go cycling in Shanghai ${input.day}?' },
    { id: 'fares', skill: 'calculate', needs: ['beijing', 'shanghai'], input: { expression: '2 * ${input.fare}' } },
  ],
  output: '${steps.fares.data.result}',
};

export const login = new LoginServer();
export let network: TestNetwork;
let browser: Browser;
let model: ScriptedModel;
export let home: string;

beforeAll(async () => {
  await login.listen();
  model = await startScriptedModel({
    chat: ({ toolResults }) => (toolResults.length > 0 ? 'It costs 12' : { calls: [{ name: 'fare', arguments: {} }] }),
  });
  const oidc = {
    AUTH_ISSUER: login.issuer,
    AUTH_AUDIENCE: AUDIENCE,
    AUTH_TENANT_CLAIM: 'none',
    CONSOLE_CLIENT_ID: 'console',
    CONSOLE_AUTH_PARAMS: `resource=${AUDIENCE}`,
  };
  const apps = [orchestrator, calculator, cosine, sine, ticket, trip, weather, defineApp({ agents: [Parrot, Office] })];
  [network, browser] = await Promise.all([
    startNetwork({ apps: [...apps, defineApp({ agents: [Guide] })], appEnv: { orchestrator: oidc, guide: model.env } }),
    launchBrowser(),
  ]);
  home = `${network.url}/console/`;
  login.admit('console', home);
  await network.json('/api/v1/workflows/weekend', { method: 'PUT', body: WEEKEND });
});

afterAll(async () => {
  await Promise.all([browser.close(), network.close(), model.close()]);
  login.close();
});

export async function visit(fragment = ''): Promise<Page> {
  const page = await openTab(browser, [network.url, login.issuer]);
  await page.goto(home + fragment);
  return page;
}

/** A tab at `place`, as the local user or as the token's. */
export async function signedIn(place = '', token?: string): Promise<Page> {
  const page = await visit(`#token=${token ?? (await network.token())}`);
  await page.getByRole('navigation', { name: 'Sections' }).waitFor();
  if (place) await page.goto(`${home}#/${place}`);
  return page;
}

export async function enterToken(page: Page, token: string): Promise<void> {
  await page.getByLabel('Access token').fill(token);
  await page.keyboard.press('Enter');
}

/** Reloads the tab with an expired token of `sub`. */
export async function expire(page: Page, sub: string): Promise<void> {
  const token = await network.token({ sub, ttl: -60_000 });
  await page.evaluate(`sessionStorage.setItem('rookery.token', '${token}')`);
  await page.reload();
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const start = (token: string | undefined, skill: string, text: string) =>
  network.json<{ taskId: string; contextId: string }>('/api/v1/ask', { token, body: { skill, text } });

export async function say(page: Page, text: string): Promise<void> {
  await page.getByLabel('Message', { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

export const reply = (page: Page) => page.getByRole('article', { name: 'Rookery' }).last();
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const textOf = (locator: { innerText(): Promise<string> }) => () => locator.innerText();
