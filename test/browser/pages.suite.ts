import { readFile } from 'node:fs/promises';
import type { Route } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { startForeignAgent } from '../../apps/orchestrator/test/registry/foreign-agent.js';
import { inspect, loseReplies } from './browser.js';
import { button, home, network, office, region, signedIn, start, textOf } from './fixture.js';

describe('the other pages', () => {
  it('run a workflow from its form, and show the calls that its agents made', async () => {
    const page = await signedIn('workflows');
    await page.getByRole('link', { name: 'weekend' }).waitFor();
    await inspect(page, 'workflows');
    await page.getByRole('link', { name: 'weekend' }).click();
    await page.getByLabel('day').fill('tomorrow');
    expect(await page.locator('.node b').allInnerTexts()).toEqual(['beijing', 'shanghai', 'fares']);
    await inspect(page, 'workflow');
    const restore = await loseReplies(page, 'POST', 'workflows/weekend/runs');
    await button(page, 'Run').click();
    await page.getByRole('alert').waitFor();
    await restore();
    await page.reload();
    await button(page, 'Run').click();
    await expect.poll(textOf(region(page, 'Answer'))).toContain('1106');
    await expect.poll(() => page.locator('.node', { hasText: 'get_weather' }).count()).toBe(2);
    await expect.poll(textOf(region(page, 'Timeline'))).toMatch(/↳\sweather\/get_weather/);
    expect(await network.database.query(`SELECT FROM rookery.tasks WHERE skill = 'weekend'`)).toHaveLength(1);
    await inspect(page, 'run-workflow', { height: 1400 });
  });

  it('register an agent by its URL, and show its failed attempts and the fallback', async () => {
    const foreign = await startForeignAgent();
    const page = await signedIn('agents');
    await page.getByRole('table').waitFor();
    await inspect(page, 'agents');
    await page.getByRole('button', { name: 'Register an agent' }).click();
    await page.getByLabel('URL').fill('not an address');
    await page.getByLabel('Name').fill('shouter');
    await page.keyboard.press('Enter');
    await expect.poll(textOf(page.getByRole('alert'))).toContain('url');
    await inspect(page, 'register');
    await page.getByLabel('URL').fill(foreign.url);
    expect(await page.getByLabel('Effects').inputValue()).toBe('unknown');
    await page.getByLabel('Effects').selectOption('none');
    const held = new Promise<Route>((resolve) => void page.route('**/api/v1/agents', resolve, { times: 1 }));
    await button(page, 'Register').click();
    const registration = await held;
    await page.keyboard.press('Escape');
    expect(await page.getByRole('dialog').getByRole('button', { name: 'Close' }).isDisabled()).toBe(true);
    await registration.continue();
    await expect.poll(textOf(region(page, 'shout'))).toContain('Writes a text in capitals');
    await inspect(page, 'agent');

    const steps = [{ id: 'say', skill: 'shout', input: 'hello', fallback: 'repeat' }];
    await network.json('/api/v1/workflows/announce', { method: 'PUT', body: { steps } });
    foreign.stop();
    const { taskId } = await network.json<{ taskId: string }>('/api/v1/workflows/announce/runs', { body: {} });
    await page.goto(`${home}#/tasks/${taskId}`);
    await expect.poll(textOf(region(page, 'Timeline'))).toMatch(/shouter\/shout[^]*parrot\/repeat fallback/);
    await page.locator('.node', { hasText: 'fallback' }).click();
    await inspect(page, 'run-fallback');

    await page.goto(`${home}#/agents/shouter`);
    await page.getByRole('link', { name: 'Its tasks' }).click();
    await expect.poll(textOf(page.getByRole('table'))).toContain('shouter/shout');
  });

  it('write a workflow, with its mistakes at their lines, and keep its versions', async () => {
    const page = await signedIn('workflows?new=true');
    const steps = 'steps:\n  - id: say\n    skill: repeat\n    input: ${input.text}\n    files: ${input.files}\n';
    const editor = page.getByLabel('Definition');
    await page.getByLabel('Name').fill('relay');
    await editor.fill(`${steps}  - id: again\n    skill: repeat\n    needs: [sya]\n`);
    await expect.poll(textOf(page.getByRole('status', { name: 'Mistakes' }))).toMatch(/Line 8.*sya/);
    await inspect(page, 'workflow-editor');
    await editor.fill(steps);
    await expect.poll(() => page.locator('.node b').allInnerTexts()).toEqual(['say']);
    const restore = await loseReplies(page, 'PUT', 'workflows/relay');
    await button(page, 'Save').click();
    await page.getByRole('alert').waitFor();
    await restore();
    await button(page, 'Save').click();
    await page.getByRole('link', { name: 'Edit' }).click();
    await editor.fill(`description: 'Passes #1 on' # A comment\n${steps}`);
    const asked = page.waitForEvent('dialog');
    void button(page, 'Save').click();
    expect((await asked).message()).toContain('does not keep comments');
    await (await asked).dismiss();
    await editor.fill(`description: 'Passes #1 on'\n${steps}`);
    await button(page, 'Save').click();
    await expect
      .poll(() => region(page, 'Versions').getByRole('link').allInnerTexts())
      .toEqual(['version 2', 'version 1']);

    await page.getByLabel('text').fill('one\ntwo');
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('Hi') });
    await button(page, 'Run').click();
    await expect.poll(textOf(region(page, 'Answer'))).toMatch(/one\ntwo[^]*note.txt/);
  });

  it("let an operator find, read the outline of, retry and cancel another user's runs", async () => {
    const [token, operator] = await Promise.all([
      network.token({ sub: 'Priya' }),
      network.token({ sub: 'olga', scope: 'operator' }),
    ]);
    office.isLedgerDown = true;
    const { taskId } = await start(token, 'pay', 'Pay the glazier');
    office.isLedgerDown = false;
    const page = await signedIn('tasks', operator);
    await page.getByLabel('Id, words').fill('priya');
    await page.keyboard.press('Enter');
    await expect.poll(() => page.locator('tbody a').allInnerTexts()).toEqual(['office/pay']);
    await page.locator('tbody a').click();
    await page.getByText('Withheld: messages').waitFor();
    expect(await page.locator('main').innerText()).toMatch(/^(?![^]*glazier)[^]*ledger_down/);
    await inspect(page, 'run-operator');
    const restore = await loseReplies(page, 'POST', 'tasks/*/retry');
    await button(page, 'Retry unfinished steps').click();
    await page.getByRole('alert').waitFor();
    await restore();
    await button(page, 'Retry unfinished steps').click();
    await expect.poll(textOf(page.locator('.heading'))).toContain('completed');
    expect(office.payments.filter((text) => text === 'Pay the glazier')).toHaveLength(1);
    await page.getByRole('link', { name: 'an earlier task' }).click();
    await page.getByRole('link', { name: 'a later task' }).waitFor();
    await page.locator('.node', { hasText: 'pay' }).click();
    await page.getByRole('link', { name: 'office/pay' }).click();
    await page.getByRole('link', { name: 'its run' }).waitFor();
    expect(await region(page, 'Steps').innerText()).toMatch(/pay[^]*completed[^]*book[^]*failed/);
    expect(await page.getByRole('link', { name: 'its run' }).getAttribute('href')).toContain(taskId);

    await page.goto(`${home}#/tasks?q=priya&state=input-required`);
    await page.getByText('No tasks found').waitFor();
    await inspect(page, 'tasks-empty');
    await Promise.all([1, 2].map(() => start(token, 'lunch', 'Lunch')));
    await expect.poll(() => page.locator('tbody tr').count()).toBe(2);
    await button(page, 'Cancel all…').click();
    await page.getByText('2 can be canceled').waitFor();
    await button(page, 'Cancel them').click();
    await page.getByText('2 of 2 done').waitFor();
    await page.getByText('No tasks found').waitFor();

    const admin = await signedIn('tasks');
    await admin.getByRole('link', { name: 'Pay the glazier' }).first().waitFor();
    await inspect(admin, 'tasks');
  });

  it('keep a row under the pointer while it is pressed, though a new one arrives', async () => {
    const token = await network.token({ sub: 'wen' });
    const { taskId } = await start(token, 'repeat', 'First');
    const page = await signedIn('tasks', token);
    await page.getByRole('link', { name: 'First' }).hover();
    await page.mouse.down();
    const refreshed = page.waitForResponse(async (response) => (await response.text()).includes('Second'));
    await start(token, 'repeat', 'Second');
    await refreshed;
    await page.mouse.up();
    await expect.poll(() => page.url()).toContain(taskId);
    await page.locator('.node', { hasText: 'repeat' }).click();
    await expect.poll(textOf(page.locator('.heading'))).toContain('First');
    expect(await region(page, 'Selected step').getByRole('link').count()).toBe(0);
  });

  it("show a task's model turns and tool calls, and its tenant's usage against a budget", async () => {
    const token = await network.token({ sub: 'cfo', scope: 'a2a admin', tenant: 'travel' });
    const page = await signedIn('usage', token);
    await page.getByText('There is no budget').waitFor();
    await inspect(page, 'usage-empty');
    const { taskId } = await start(token, 'advise', 'How much is it?');
    await page.getByLabel('Name').fill('daily');
    await page.getByLabel('Amount').fill('5000');
    await loseReplies(page, 'PUT', 'budgets/daily');
    await button(page, 'Save').click();
    await expect.poll(textOf(region(page, 'Budgets'))).toMatch(/5,000 tokens a day\s+30/);
    await page.reload();
    await expect.poll(textOf(region(page, 'Used'))).toMatch(/scripted\s+2\s+20\s+10/);
    await inspect(page, 'usage');
    await (await signedIn('usage')).getByText('There is no budget').waitFor();

    await page.goto(`${home}#/tasks/${taskId}`);
    await page.getByText('20 in, 10 out').waitFor();
    await page.locator('.node', { hasText: 'advise' }).click();
    await page.getByRole('link', { name: 'guide/advise' }).click();
    await expect.poll(textOf(region(page, 'Steps'))).toMatch(/model\s+tokens: 10 in, 5 out[^]*fare[^]*tool[^]*model/);
    await inspect(page, 'task-model');
  });

  it('decide an approval, also when the reply is lost, and leave the next where it was', async () => {
    const page = await signedIn('approvals', await network.token({ sub: 'boss', scope: 'approve', tenant: 'acme' }));
    await page.getByText('Nothing waits for you').waitFor();
    await inspect(page, 'approvals-empty');
    const token = await network.token({ sub: 'sam', tenant: 'acme' });
    const { taskId } = await start(token, 'claim', 'Pay 400 to Sam for a hotel?');
    await start(token, 'claim', 'Pay 400 to Sam for a flight?');
    const [first, second] = [page.getByRole('article').first(), page.getByRole('article').nth(1)];
    await second.waitFor();
    await first.getByLabel('Comment').fill('Within budget');
    await inspect(page, 'approvals');
    await loseReplies(page, 'POST', 'approvals/*');
    await first.getByRole('button', { name: 'Approve' }).dblclick();
    await first.getByRole('status').waitFor();
    await second.getByRole('button', { name: 'Approve' }).waitFor();
    await expect
      .poll(() => network.json(`/api/v1/runs/${taskId}`, { token }))
      .toMatchObject({ answer: 'approved: Within budget' });
  });

  it('save, pause and delete a schedule, which another user does not see', async () => {
    const page = await signedIn('schedules', await network.token({ sub: 'uma' }));
    await page.getByText('No schedules yet').waitFor();
    await inspect(page, 'schedules-empty');
    await page.getByRole('link', { name: 'New schedule' }).click();
    for (const [label, text] of Object.entries({
      Name: 'often',
      'Cron expression': '*/2 * * * * *',
      Input: 'sin(0.5)',
    }))
      await page.getByRole('textbox', { name: label, exact: true }).fill(text);
    const restore = await loseReplies(page, 'PUT', 'schedules/often');
    await button(page, 'Save').click();
    await page.getByRole('alert').waitFor();
    await restore();
    await button(page, 'Save').click();
    await expect.poll(textOf(region(page, 'History'))).toContain('started');
    await button(page, 'Pause').click();
    await button(page, 'Resume').waitFor();
    await inspect(page, 'schedule', { height: 1100 });
    await page.getByRole('link', { name: 'Schedules' }).click();
    await page.getByRole('link', { name: 'often' }).waitFor();
    await inspect(page, 'schedules');
    await (await signedIn('schedules', await network.token({ sub: 'vic' }))).getByText('No schedules yet').waitFor();
    await page.getByRole('link', { name: 'often' }).click();
    page.once('dialog', (dialog) => void dialog.accept());
    await button(page, 'Delete').click();
    await page.getByText('No schedules yet').waitFor();
  });

  it.each([
    ['agents', 'No agents found'],
    ['workflows', 'No workflows yet'],
    ['audit', 'No entries found'],
  ])('say so when the list of %s is empty', async (list, words) => {
    const page = await signedIn('tasks');
    await page.route(new RegExp(`/api/v1/${list}(\\?|$)`), (route) => route.fulfill({ json: { items: [] } }));
    await page.goto(`${home}#/${list}`);
    await page.reload();
    await expect.poll(() => page.getByText(words).count()).toBe(1);
    await inspect(page, `${list}-empty`);
  });

  it('filter and export the audit log, and recover from an outage', async () => {
    const page = await signedIn('audit');
    await page.getByRole('table').waitFor();
    await inspect(page, 'audit');
    await page.getByLabel('Action').fill('workflow');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Export' }).click(),
    ]);
    expect(await readFile(await download.path(), 'utf8')).toMatch(/^\uFEFF(?![^]*task\.accepted)[^]*weekend/);

    const since = page.getByLabel('Since');
    await since.fill('2020-03-04');
    await since.focus();
    await page.keyboard.type('0505', { delay: 50 });
    expect(await since.inputValue()).toBe('2020-05-05');

    await page.context().setOffline(true);
    await expect.poll(textOf(page.getByRole('alert'))).toContain('Cannot reach');
    await page.context().setOffline(false);
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });
});

it('Swagger UI leads with asking, sends its example with a token, and does not store that', async () => {
  const page = await signedIn();
  await page.getByRole('link', { name: 'API reference' }).click();
  expect(await page.locator('.opblock-summary').first().innerText()).toContain('Ask, or answer a question');
  expect(await page.locator('head meta[name=viewport]').count()).toBe(1);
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
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('eyJ');
  await inspect(page, 'swagger', { checksAccess: false });
});
