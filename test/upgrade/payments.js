// A user's app, which runs unchanged on both versions. It is JavaScript so that neither has to compile it.
import { appendFileSync } from 'node:fs';
import { Agent, defineApp, Skill } from 'rookery';

const { LEDGER, SIDE } = process.env;
const record = (payment, effect, key) =>
  appendFileSync(LEDGER, `${JSON.stringify({ side: SIDE, payment, effect, key })}\n`);

/** Before the upgrade, a payment's name says how it goes wrong. */
async function trouble(payment) {
  if (SIDE !== 'released') return;
  if (payment.includes('failed')) throw new Error('The bank is down');
  if (payment.includes('interrupted')) await new Promise(() => {});
}

class Payments {
  async pay(task) {
    const payment = task.text;
    await task.step('pay', (key) => record(payment, 'pay', key));
    if (payment.includes('waiting')) await task.ask('Settle it?');
    await task.step('settle', async (key) => {
      record(payment, 'settle', key);
      await trouble(payment);
    });
    return `Paid ${payment}`;
  }

  async wire(task) {
    record(task.text, 'wire');
    await trouble(task.text);
  }
}

for (const [id, effects] of Object.entries({ pay: 'keyed', wire: 'unknown' })) {
  const method = Object.getOwnPropertyDescriptor(Payments.prototype, id);
  Skill({ id, description: `Sends money by ${id}`, effects })(Payments.prototype, id, method);
}
// The interrupted payments take all three slots, so that the next one queues.
Agent({ name: 'payments', description: 'Sends money', concurrency: 3 })(Payments);

await defineApp({ agents: [Payments] }).serve();
