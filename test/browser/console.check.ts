import { readFile } from 'node:fs/promises';
import type { Browser, Page } from 'playwright-core';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import calculator from '../../apps/agents/calculator/src/main.js';
import cosine from '../../apps/agents/cosine/src/main.js';
import sine from '../../apps/agents/sine/src/main.js';
import ticket from '../../apps/agents/ticket/src/main.js';
import trip from '../../apps/agents/trip/src/main.js';
import weather from '../../apps/agents/weather/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { startForeignAgent } from '../../apps/orchestrator/test/registry/foreign-agent.js';
import { launchBrowser, openTab, screenshot } from './browser.js';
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

const login = new LoginServer();
let network: TestNetwork;
let browser: Browser;
let home: string;

beforeAll(async () => {
  await login.listen();
  const oidc = {
    AUTH_ISSUER: login.issuer,
    AUTH_AUDIENCE: AUDIENCE,
    AUTH_TENANT_CLAIM: 'none',
    CONSOLE_CLIENT_ID: 'console',
    CONSOLE_AUTH_PARAMS: `resource=${AUDIENCE}`,
  };
  const apps = [orchestrator, calculator, cosine, sine, ticket, trip, weather, defineApp({ agents: [Parrot] })];
  [network, browser] = await Promise.all([startNetwork({ apps, appEnv: { orchestrator: oidc } }), launchBrowser()]);
  home = `${network.url}/console/`;
  login.admit('console', home);
  await network.json('/api/v1/workflows/weekend', { method: 'PUT', body: WEEKEND });
});

afterAll(async () => {
  await Promise.all([browser.close(), network.close()]);
  login.close();
});

async function visit(fragment = ''): Promise<Page> {
  const page = await openTab(browser, [network.url, login.issuer]);
  await page.goto(home + fragment);
  return page;
}

async function signedIn(section?: string): Promise<Page> {
  const page = await visit(`#token=${await network.token()}`);
  if (section) await page.getByRole('link', { name: section }).click();
  return page;
}

async function say(page: Page, text: string): Promise<void> {
  await page.getByLabel('Message').fill(text);
  await page.keyboard.press('Enter');
}

const reply = (page: Page) => page.getByRole('article', { name: 'Rookery' }).last();
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const textOf = (locator: { innerText(): Promise<string> }) => () => locator.innerText();

describe('signing in', () => {
  it('by link leaves the token in no address', async () => {
    const page = await signedIn();
    await page.getByText('What do you need?').waitFor();
    expect(page.url()).toBe(home);
    await page.reload();
    await page.getByRole('button', { name: /sine/ }).first().waitFor();
    await screenshot(page, 'chat-empty');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await page.getByRole('button', { name: /^Continue with/ }).waitFor();
    await screenshot(page, 'sign-in');
  });

  it('by token takes it as pasted, and says what is wrong with a bad one', async () => {
    const page = await visit('#/agents');
    const enter = async (token: string) => {
      await page.getByLabel('Access token').fill(token);
      await page.keyboard.press('Enter');
    };
    await enter('hunter2');
    await expect.poll(textOf(page.getByRole('alert'))).toContain('not a token');
    await enter(`${(await network.token()).slice(0, -8)}AAAAAAAA`);
    await expect.poll(textOf(page.getByRole('alert'))).toContain('Sign in again');
    await enter(` Bearer ${await network.token()} `);
    await expect.poll(textOf(page.getByRole('table'))).toContain('compute_sine');
  });

  it('by OIDC uses PKCE, and gives a plain user their own runs', async () => {
    const page = await visit('#/tasks');
    login.refuses = true;
    await page.getByRole('button', { name: /^Continue with/ }).click();
    await expect.poll(textOf(page.getByRole('alert'))).toContain('Not on the list');
    login.refuses = false;
    await page.getByRole('button', { name: /^Continue with/ }).click();
    await page.getByText('No tasks found').waitFor();
    expect([page.url(), await page.getByTitle('Signed in as').innerText()]).toEqual([`${home}#/tasks`, 'ada']);

    await page.getByRole('link', { name: 'ask something' }).click();
    await say(page, 'What is the sine of 0.5?');
    await expect.poll(textOf(reply(page))).toContain('0.479426');
    await page.getByRole('link', { name: 'Tasks' }).click();
    await page.getByRole('link', { name: 'What is the sine of 0.5?' }).click();
    await expect.poll(textOf(region(page, 'Graph'))).toContain('compute_sine');
    await page.getByRole('link', { name: 'Audit log' }).click();
    await page.getByText('Your token does not allow this').waitFor();
    await screenshot(page, 'forbidden');
  });
});

describe('the chat', () => {
  it("books a ticket through a question and opens the run's graph, by keyboard alone", async () => {
    const page = await signedIn();
    const { keyboard } = page;
    const tabTo = async (selector: string, key = 'Tab') => {
      for (let presses = 0; presses < 30 && !(await page.locator(`${selector}:focus`).count()); presses++)
        await keyboard.press(key);
      await keyboard.press('Enter');
    };
    await page.locator('textarea:focus').waitFor();
    await keyboard.type('Book a train from Beijing to Shanghai\n');
    await expect.poll(textOf(reply(page))).toContain('input required');
    await keyboard.type('tomorrow\n');
    await expect.poll(textOf(reply(page))).toMatch(/BK\w+[^]*completed/);

    await tabTo('summary:has-text("Routed to ticket/book_ticket")', 'Shift+Tab');
    await expect.poll(textOf(page.getByRole('log'))).toMatch(/book_ticket chosen[^]*classifier/);
    await screenshot(page, 'chat');
    await tabTo('a:text("Open the run")');
    await region(page, 'Graph').waitFor();
    await tabTo('.node:has-text("book_ticket")');
    await expect.poll(textOf(region(page, 'Selected step'))).toMatch(/completed[^]*BK\w+/);
    await expect.poll(textOf(region(page, 'Audit trail'))).toContain('task.continued');
    await page.setViewportSize({ width: 1280, height: 2000 });
    await screenshot(page, 'run');
  });

  it('shows text as it streams, and cancels', async () => {
    const page = await signedIn();
    await say(page, 'Recite a poem');
    await expect.poll(textOf(reply(page))).toContain('Once upon a midnight');
    await screenshot(page, 'chat-streaming');
    await page.getByRole('button', { name: 'Cancel' }).click();
    await expect.poll(textOf(reply(page))).toContain('canceled');
  });

  it("shows an agent's markup and files as text", async () => {
    const page = await signedIn();
    const markup = '<img src=x onerror=alert(1)><script>alert(1)</script>';
    await page.locator('input[type=file]').setInputFiles([
      { name: '<b>page.html', mimeType: 'text/html', buffer: Buffer.from(markup) },
      { name: 'drawing.svg', mimeType: 'image/svg+xml', buffer: Buffer.from('<svg onload="alert(1)"/>') },
    ]);
    await say(page, `# Parrot, repeat this\n${markup} [here](javascript:alert(1)) ![pixel](${login.issuer}/pixel)`);
    await expect.poll(textOf(reply(page))).toContain('completed');
    expect(await reply(page).innerText()).toContain(markup);
    expect(await reply(page).getByRole('heading').innerText()).toBe('Parrot, repeat this');
    expect(await page.getByRole('log').locator('img, script, svg, [href^=javascript]').count()).toBe(0);
    await screenshot(page, 'chat-files');

    const file = reply(page).getByRole('link', { name: '<b>page.html' });
    const [download] = await Promise.all([page.waitForEvent('download'), file.click()]);
    expect(await readFile(await download.path(), 'utf8')).toBe(markup);
    // Opened as a page, it is still only downloaded.
    await expect(page.goto((await file.getAttribute('href'))!)).rejects.toThrow('Download is starting');
  });
});

describe('the other pages', () => {
  it('run a workflow from its form, and show the calls that its agents made', async () => {
    const page = await signedIn('Workflows');
    await page.getByRole('link', { name: 'weekend' }).waitFor();
    await screenshot(page, 'workflows');
    await page.getByRole('link', { name: 'weekend' }).click();
    await page.getByLabel('day').fill('tomorrow');
    expect(await page.locator('.node b').allInnerTexts()).toEqual(['beijing', 'shanghai', 'fares']);
    await screenshot(page, 'workflow');
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    await expect.poll(textOf(region(page, 'Answer'))).toContain('1106');
    await expect.poll(() => page.locator('.node', { hasText: 'get_weather' }).count()).toBe(2);
    await expect.poll(textOf(region(page, 'Timeline'))).toMatch(/↳\sweather\/get_weather/);
    await screenshot(page, 'run-workflow');
    await page.setViewportSize({ width: 390, height: 800 });
    await screenshot(page, 'run-phone');
  });

  it('register an agent by its URL, and show its failed attempts and the fallback', async () => {
    const foreign = await startForeignAgent();
    const page = await signedIn('Agents');
    await page.getByRole('table').waitFor();
    await screenshot(page, 'agents');
    await page.getByRole('button', { name: 'Register an agent' }).click();
    await page.getByLabel('URL').fill('not an address');
    await page.getByLabel('Name').fill('shouter');
    await page.keyboard.press('Enter');
    await expect.poll(textOf(page.getByRole('alert'))).toContain('url');
    await screenshot(page, 'register');
    await page.getByLabel('URL').fill(foreign.url);
    expect(await page.getByLabel('Effects').inputValue()).toBe('unknown');
    await page.getByLabel('Effects').selectOption('none');
    await page.getByRole('button', { name: 'Register', exact: true }).click();
    await expect.poll(textOf(region(page, 'shout'))).toContain('Writes a text in capitals');
    await screenshot(page, 'agent');

    const steps = [{ id: 'say', skill: 'shout', input: 'hello', fallback: 'repeat' }];
    await network.json('/api/v1/workflows/announce', { method: 'PUT', body: { steps } });
    foreign.stop();
    const { taskId } = await network.json<{ taskId: string }>('/api/v1/workflows/announce/runs', { body: {} });
    await page.goto(`${home}#/tasks/${taskId}`);
    await expect.poll(textOf(region(page, 'Timeline'))).toMatch(/shouter\/shout[^]*parrot\/repeat fallback/);
    await page.locator('.node', { hasText: 'fallback' }).click();
    await screenshot(page, 'run-fallback');
  });

  it('list filtered tasks live, and cancel one', async () => {
    const page = await signedIn('Tasks');
    await page.getByRole('table').waitFor();
    await screenshot(page, 'tasks');
    await page.getByLabel('State').selectOption('input-required');
    await page.getByText('No tasks found').waitFor();
    await screenshot(page, 'tasks-empty');
    await page.getByLabel('Agent').fill('orchest');
    await network.ask('Book me a ticket');
    await page.getByRole('link', { name: 'ticket/book_ticket' }).waitFor();
    expect(await page.getByLabel('Agent').inputValue()).toBe('orchest');
    await page.getByLabel('Agent').fill('');
    await page.getByRole('link', { name: 'orchestrator/orchestrate' }).click();
    await region(page, 'Question').waitFor();
    await screenshot(page, 'run-question');
    await page.getByRole('button', { name: 'Cancel the run' }).click();
    await expect.poll(textOf(page.locator('.heading'))).toContain('canceled');
  });

  it('filter and export the audit log, and recover from an outage', async () => {
    const page = await signedIn('Audit log');
    await page.getByRole('table').waitFor();
    await screenshot(page, 'audit');
    await page.getByLabel('Action').fill('workflow');
    await page.keyboard.press('Enter');
    await expect.poll(textOf(page.getByRole('table'))).not.toContain('task.');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Export' }).click(),
    ]);
    expect(await readFile(await download.path(), 'utf8')).toContain('weekend');

    await page.context().setOffline(true);
    await expect.poll(textOf(page.getByRole('alert'))).toContain('does not answer');
    await screenshot(page, 'offline');
    await page.context().setOffline(false);
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });
});

it('Swagger UI sends its example with a token', async () => {
  const page = await signedIn('API reference');
  await page.getByRole('button', { name: 'Authorize', exact: true }).click();
  await page
    .locator('.modal-ux input')
    .first()
    .fill(await network.token());
  await page.getByRole('button', { name: 'Apply credentials' }).first().click();
  await page.locator('.close-modal').click();
  await page.getByRole('link', { name: '/api/v1/ask' }).click();
  await page.getByRole('button', { name: 'Try it out' }).click();
  await page.getByRole('button', { name: 'Execute' }).click();
  await expect.poll(textOf(page.locator('.live-responses-table'))).toContain('0.479426');
  await screenshot(page, 'swagger');
});
