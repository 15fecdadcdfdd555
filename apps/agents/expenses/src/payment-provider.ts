import { Injectable, Logger } from '@nestjs/common';
import { Settings } from 'rookery';

/** A simulation, which moves no money and only logs. A real provider takes requests with one key for one request. */
@Injectable()
export class PaymentProvider {
  private readonly logger = new Logger(PaymentProvider.name);

  constructor(private readonly settings: Settings) {}

  /** Reports the settlement to `callbackUrl`, as a real provider would do days later. */
  async pay(amount: number, key: string, callbackUrl: string): Promise<void> {
    this.logger.log(`Paid ${amount} under ${key}`);
    // The simulation runs inside the app, from where the public address may be out of reach.
    const url = `http://127.0.0.1:${this.settings.PORT}${callbackUrl.slice(callbackUrl.lastIndexOf('/agents/'))}`;
    const body = JSON.stringify({ reference: `PAY-${key.slice(0, 8)}` });
    const { ok, status } = await fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    if (!ok) throw new Error(`The callback was answered with ${status}`);
  }

  reverse(key: string): void {
    this.logger.log(`Reversed the payment under ${key}`);
  }
}
