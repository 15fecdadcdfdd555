import orchestrator from 'rookery/orchestrator';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import expenses from '../src/main.js';
import { PaymentProvider } from '../src/payment-provider.js';

let network, ada;

beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, expenses],
    env: { EXPENSES_ESCALATE_AFTER: '2s', LOG_LEVEL: 'silent' },
  });
  ada = await network.token({ sub: 'ada', scope: 'a2a expenses:approve' });
});
afterAll(() => network.close());

const claim = (data) =>
  network.json('/api/v1/ask', { token: ada, body: { skill: 'claim_expense', data: { amount: 40, ...data } } });
const expectToBecome = ({ taskId }, run) =>
  eventually(async () => expect(await network.json(`/api/v1/runs/${taskId}`, { token: ada })).toMatchObject(run));

/** As a director, whom the claim reaches only once it has been escalated. */
async function decide(purpose, body) {
  const token = await network.token({ sub: 'grace', scope: 'expenses:direct' });
  const { id } = await eventually(
    async () =>
      (await network.json('/api/v1/approvals', { token })).items.find(({ data }) => data.purpose === purpose) ?? false,
  );
  await network.json(`/api/v1/approvals/${id}`, { token, body });
}

it.concurrent('escalates a claim that no manager decides on, and pays it', async () => {
  const run = await claim({ purpose: 'a taxi' });
  await decide('a taxi', { approve: true });
  await expectToBecome(run, {
    state: 'completed',
    answer: expect.stringMatching(/^Paid 40 as PAY-\w+, approved by grace/),
  });
});

it.concurrent('says who denied a claim, and why', async () => {
  const run = await claim({ purpose: 'a yacht' });
  await decide('a yacht', { approve: false, comment: 'Too big' });
  await expectToBecome(run, { answer: 'grace denied the claim: Too big' });
});

it.concurrent('reverses the payment if booking it fails', async () => {
  const provider = network.app('expenses').nest.get(PaymentProvider);
  const [pay, reverse] = [vi.spyOn(provider, 'pay'), vi.spyOn(provider, 'reverse')];
  const run = await claim({ purpose: 'lunch', amount: 9, account: 'old' });
  await decide('lunch', { approve: true });
  await expectToBecome(run, { state: 'failed', error: { code: 'account_closed' } });
  await eventually(() => expect(reverse.mock.calls).toEqual([[pay.mock.calls.find(([amount]) => amount === 9)[1]]]));
});
