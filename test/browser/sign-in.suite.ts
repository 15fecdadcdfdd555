import { describe, expect, it } from 'vitest';
import { inspect } from './browser.js';
import {
  button,
  enterToken,
  expire,
  home,
  login,
  network,
  region,
  reply,
  say,
  signedIn,
  start,
  textOf,
  visit,
} from './fixture.js';

describe('signing in', () => {
  it('by link leaves the token in no address', async () => {
    const page = await signedIn();
    await page.getByText('What do you need?').waitFor();
    expect(page.url()).toBe(home);
    await page.reload();
    await page.getByRole('button', { name: /sine/ }).first().waitFor();
    await inspect(page, 'chat-empty');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await page.getByRole('button', { name: /^Continue with/ }).waitFor();
    await inspect(page, 'sign-in');
  });

  it('by token takes it as pasted, and says what is wrong with a bad one', async () => {
    const page = await visit('#/agents');
    const enter = (token: string) => enterToken(page, token);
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
    await inspect(page, 'forbidden');
  });

  it("by OIDC renews a refused token, and signing out ends the provider's session", async () => {
    const page = await visit();
    const enter = () => page.getByRole('button', { name: /^Continue with/ }).click();
    await enter();
    await page.getByText('What do you need?').waitFor();
    await page.evaluate(
      `sessionStorage.setItem('rookery.token', sessionStorage.getItem('rookery.token').slice(0, -8) + 'AAAAAAAA')`,
    );
    await page.reload();
    await page.getByRole('button', { name: /sine/ }).first().waitFor();

    const logins = login.logins;
    await button(page, 'Sign out').click();
    await button(page, 'Yes, sign me out').click();
    await page.getByLabel('Access token').waitFor();
    expect(await page.evaluate('JSON.stringify({ ...sessionStorage, ...localStorage })')).not.toContain('eyJ');
    // Without its note of the sign-out, the console does not insist on a login, so only the provider asks for one.
    await page.evaluate('localStorage.clear()');
    await enter();
    await page.getByText('What do you need?').waitFor();
    expect(login.logins).toBe(logins + 1);
  });

  it('by OIDC says so while the provider hangs, and gives up', async () => {
    const page = await visit();
    await page.route(`${login.issuer}/token`, () => {});
    await page.getByRole('button', { name: /^Continue with/ }).click();
    await page.getByText('Signing in').waitFor();
    await expect.poll(textOf(page.getByRole('alert'))).toContain('did not answer');
  });

  it('keeps what was typed on each page through a reload and an expired token, and shows it to nobody else', async () => {
    const [token, other] = await Promise.all(
      ['kim', 'lee'].map((sub) => network.token({ sub, scope: 'a2a admin approve' })),
    );
    const [{ taskId }] = await Promise.all([start(token, 'lunch', 'Lunch'), start(undefined, 'claim', 'A taxi')]);
    const fields = {
      chat: 'Message',
      approvals: 'Comment (optional)',
      'workflows/weekend': 'day',
      usage: 'Name',
      'workflows?new=true': 'Name',
      'schedules?new=true': 'Cron expression',
      [`tasks/${taskId}`]: 'Your answer',
    };
    const page = await signedIn('', token);
    const open = async (place: string) => {
      await page.goto(`${home}#/${place}`);
      return page.getByRole('textbox', { name: fields[place], exact: true }).first();
    };
    for (const place of Object.keys(fields)) await (await open(place)).fill(`Typed at ${place}`);
    await expire(page, 'kim');
    await expect.poll(textOf(page.getByRole('alert'))).toContain('expired');
    await enterToken(page, token!);
    await region(page, 'Question').waitFor();
    for (const place of Object.keys(fields)) expect(await (await open(place)).inputValue()).toBe(`Typed at ${place}`);

    await expire(page, 'kim');
    await enterToken(page, other!);
    await region(page, 'Question').waitFor();
    expect(await page.getByLabel('Your answer').count()).toBe(0);
    expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('Typed at');
    expect(await (await open('chat')).inputValue()).toBe('');
    await page.getByText('Your conversations will be listed here').waitFor();
  });
});
