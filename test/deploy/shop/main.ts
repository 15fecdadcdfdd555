import { Controller, Get } from '@nestjs/common';
import { Agent, defineApp, Public, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'shop', description: 'Takes orders', version: '0.1.0' })
class ShopAgent {
  @Skill({ id: 'order', description: 'Takes an order', examples: ['Take my order'], effects: 'none' })
  order(): string {
    return 'Ordered';
  }
}

@Agent({ name: 'courier', description: 'Delivers parcels', version: '0.1.0', concurrency: 1 })
class CourierAgent {
  @Skill({ id: 'deliver', description: 'Delivers a parcel', effects: 'none' })
  async deliver(task: TaskContext): Promise<string> {
    const receipt = await task.callback('receipt');
    await task.progress(receipt.url);
    return `Signed by ${String(await receipt.wait())}`;
  }

  /** Holds the agent's one slot until it is canceled. */
  @Skill({ id: 'drive', description: 'Drives the van', effects: 'none' })
  drive({ signal }: TaskContext): Promise<string> {
    return new Promise((resolve) => signal.addEventListener('abort', () => resolve('Stopped')));
  }
}

@Controller()
class HoursController {
  @Get(['hours', 'staff'])
  @Public()
  hours(): string {
    return 'Nine to five';
  }
}

export default defineApp({
  agents: [ShopAgent, CourierAgent],
  controllers: [HoursController],
  publicPaths: ['/hours'],
}).serveIfMain(import.meta.url);
