import { Agent, type ApprovalDecision, reply, Skill, type TaskContext, TaskFailure, TaskRejection } from 'rookery';
import { z } from 'zod';
import { PaymentProvider } from './payment-provider.js';
import { ExpensesSettings } from './settings.js';

const Claim = z.object({
  amount: z.number().positive(),
  purpose: z.string().min(1).max(200),
  account: z.string().max(50).default('general').describe('The account that it is booked to.'),
});
type Claim = z.infer<typeof Claim>;

const Settlement = z.object({ reference: z.string() });

const OPEN_ACCOUNTS = ['general', 'travel'];

@Agent({ name: 'expenses', description: 'Pays expense claims that someone else has approved', version: '1.0.0' })
export class ExpensesAgent {
  constructor(
    private readonly provider: PaymentProvider,
    private readonly settings: ExpensesSettings,
  ) {}

  @Skill({
    id: 'claim_expense',
    name: 'Claim an expense',
    description: 'Has a claim approved, pays it and books it. The payment is simulated.',
    effects: 'keyed',
    routable: false,
    input: Claim,
  })
  async claim(task: TaskContext<Claim>) {
    const { amount, account } = task.input;
    const { outcome, by, comment } = await this.decisionOn(task);
    if (outcome !== 'approved') {
      const reason = by ? `${by.subject} denied the claim` : 'Nobody decided on the claim in time';
      throw new TaskRejection(comment ? `${reason}: ${comment}` : reason, { code: `claim_${outcome}` });
    }

    const settled = await task.callback('settled', { schema: Settlement, timeout: '3d' });
    await task.step('pay', (key) => this.provider.pay(amount, key, settled.url), {
      retry: { attempts: 5, backoff: '1s' },
      undo: (_, key) => this.provider.reverse(key),
    });
    const settlement = await settled.wait();
    if (!settlement) throw new TaskFailure('The payment was not settled in time', { code: 'not_settled' });

    await task.step('book', () => book(account));
    const { reference } = settlement;
    return reply(`Paid ${amount} as ${reference}, approved by ${by!.subject}.`, { reference, approvedBy: by!.subject });
  }

  /** A manager is asked first, and a director if no manager decides. */
  private async decisionOn(task: TaskContext<Claim>): Promise<ApprovalDecision> {
    const { input, caller } = task;
    const shown = { text: `Pay ${input.amount} to ${caller.subject} for ${input.purpose}?`, data: input };
    const timeout = this.settings.EXPENSES_ESCALATE_AFTER;
    const decision = await task.approval('manager', { ...shown, scope: 'expenses:approve', timeout });
    if (decision.outcome !== 'expired') return decision;
    return task.approval('director', { ...shown, scope: 'expenses:direct', timeout: '7d' });
  }
}

/** Stands for an accounting system, which refuses an entry only when it is made. */
function book(account: string): void {
  if (!OPEN_ACCOUNTS.includes(account))
    throw new TaskFailure(`The account "${account}" is closed`, { code: 'account_closed' });
}
