import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, defineApp, Skill, type TaskContext, TaskFailure } from 'rookery';
import { z } from 'zod';
import { noteEffect } from './effects.js';

/** The releases of this app. `SHOP_VERSION` chooses one, which is how a deploy changes its code. */
export const VERSIONS = { first: '1.0.0', extended: '1.1.0', renamed: '1.2.0' };
const version = process.env.SHOP_VERSION ?? VERSIONS.first;

const Order = z.object({ order: z.string(), ms: z.int(), outOfStock: z.boolean() });
type Order = z.infer<typeof Order>;

const act = (businessKey: string, key: string): void => noteEffect(businessKey, key, version);

/** An order that is out of stock fails the first time that any replica ships it. */
async function ship({ order, ms, outOfStock }: Order, key: string): Promise<void> {
  await sleep(ms);
  const restocked = join(process.env.SHOP_FOLDER!, `restocked-${order}`);
  if (outOfStock && !existsSync(restocked)) {
    writeFileSync(restocked, '');
    throw new TaskFailure('Out of stock', { code: 'out_of_stock' });
  }
  act(`${order}/shipment`, key);
}

class Shop {
  @Skill({ id: 'fill_order', description: 'Takes the payment, and ships', input: Order, effects: 'keyed' })
  async fillOrder(task: TaskContext<Order>): Promise<string> {
    const { order } = task.input;
    await task.step(version === VERSIONS.renamed ? 'charge' : 'pay', (key) => act(`${order}/payment`, key));
    await task.step('ship', (key) => ship(task.input, key));
    if (version !== VERSIONS.first) await task.step('notify', (key) => act(`${order}/notice`, key));
    return 'Shipped';
  }

  @Skill({ id: 'ask_rating', description: 'Asks for a rating', effects: 'none' })
  async askRating(task: TaskContext): Promise<string> {
    return (await task.ask('How was it?')).text;
  }
}

const about = { name: 'shop', description: 'Takes payments, and notes each in a file', version };

@Agent(about)
class FirstShop extends Shop {}

@Agent(about)
class ExtendedShop extends Shop {
  @Skill({ id: 'refund', description: 'Refunds an order, once it is told why', effects: 'keyed' })
  async refund(task: TaskContext): Promise<string> {
    await task.ask('Why?');
    await task.step('refund', (key) => act(`${task.text}/refund`, key));
    return 'Refunded';
  }
}

export default defineApp({ agents: [version === VERSIONS.first ? FirstShop : ExtendedShop] }).serveIfMain(
  import.meta.url,
);
