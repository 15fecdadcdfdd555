import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Settings } from '#config';
import { ApprovalRepository, type ApprovalRow, PeriodicJob } from '#persistence';

const BATCH = 20;
const POLL_MS = 1000;

/** Announces each new approval to `APPROVAL_WEBHOOK_URL`, at least once, for as long as it is open. */
@Injectable()
export class ApprovalWebhook implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(ApprovalWebhook.name);
  private readonly job = new PeriodicJob('Announcing approvals', POLL_MS, () => this.announceNew());

  constructor(
    private readonly approvals: ApprovalRepository,
    private readonly settings: Settings,
  ) {}

  onApplicationBootstrap(): void {
    if (this.settings.APPROVAL_WEBHOOK_URL) this.job.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.job.stop();
  }

  private async announceNew(): Promise<void> {
    const rows = await this.approvals.claimUnannounced(BATCH, this.settings.PUSH_TIMEOUT);
    await Promise.all(rows.map((row) => this.announce(row)));
    if (rows.length === BATCH) this.job.wake();
  }

  /** One receiver hears of every tenant's approvals, so it gets no content. */
  private async announce({ id, tenant, scope, agent, skill, createdAt, expiresAt }: ApprovalRow): Promise<void> {
    const { APPROVAL_WEBHOOK_URL, APPROVAL_WEBHOOK_TOKEN, PUSH_TIMEOUT } = this.settings;
    const problem = await fetch(APPROVAL_WEBHOOK_URL!, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(APPROVAL_WEBHOOK_TOKEN && { authorization: `Bearer ${APPROVAL_WEBHOOK_TOKEN}` }),
      },
      body: JSON.stringify({
        type: 'approval.requested',
        id,
        tenant,
        scope,
        agent,
        skill,
        createdAt,
        expiresAt: expiresAt ?? undefined,
      }),
      redirect: 'manual',
      signal: AbortSignal.timeout(PUSH_TIMEOUT),
    }).then(
      async ({ ok, status, body }) => {
        await body?.cancel();
        return ok ? undefined : `it answered ${status}`;
      },
      // The error's message may quote the URL, which is often a secret.
      (error: Error) => (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.name,
    );
    if (problem) this.logger.warn(`An approval could not be announced, and will be tried again: ${problem}`);
    else await this.approvals.announced(id);
  }
}
