import { EventEmitter, once } from 'node:events';
import { Agent, defineApp, Skill, type TaskContext } from 'rookery';

@Agent({ name: 'desk', description: 'Books seats' })
class DeskAgent {
  @Skill({ id: 'hold', description: 'Holds a seat until it is confirmed', effects: 'none' })
  async hold(task: TaskContext): Promise<string> {
    await task.ask('Confirm?');
    return 'held';
  }

  @Skill({
    id: 'book',
    description: 'Books a theatre seat',
    examples: ['Book a theatre seat', 'Reserve two theatre seats for tonight'],
    effects: 'none',
    scopes: ['tickets:book'],
  })
  book({ caller }: TaskContext): string {
    return `booked for ${caller.subject} through ${caller.actors.join(' ') || 'nobody'}`;
  }
}

/** An errand for `later` waits for it. */
export const doorbell = new EventEmitter();

@Agent({ name: 'concierge', description: 'Runs errands', calls: ['desk/book'] })
class ConciergeAgent {
  @Skill({ id: 'errand', description: 'Runs an errand', effects: 'none' })
  async errand(task: TaskContext): Promise<string> {
    if (task.text === 'later') await once(doorbell, 'ring');
    return (await task.call(task.text === 'hold' ? 'desk/hold' : 'desk/book', 'a seat')).text;
  }
}

export const desk = defineApp({ agents: [DeskAgent] });
export const concierge = defineApp({ agents: [ConciergeAgent] });
