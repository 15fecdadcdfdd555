import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Settings } from '#config';
import type { FileOwner } from '#persistence';
import { FileRefusal } from './refusal.js';

/** Bounds the uploads and downloads of one replica, and with them the chunks that it holds in memory. */
@Injectable()
export class Transfers {
  private readonly open = new Set<{ owner: FileOwner }>();

  constructor(private readonly settings: Settings) {}

  /** A user gets a place while holding fewer than are free, and a tenant four times that, so some are left for others. */
  async run<Result>(owner: FileOwner, response: ServerResponse, transfer: () => Promise<Result>): Promise<Result> {
    const free = this.settings.MAX_FILE_TRANSFERS - this.open.size;
    const ofTenant = [...this.open].map((other) => other.owner).filter(({ tenant }) => tenant === owner.tenant);
    const ofUser = ofTenant.filter(({ issuer, subject }) => issuer === owner.issuer && subject === owner.subject);
    if (ofUser.length >= free || ofTenant.length >= 4 * free)
      throw new FileRefusal('files_unavailable', 'Too many files are being transferred; try again shortly');

    const place = { owner };
    this.open.add(place);
    response.setTimeout(this.settings.STREAM_STALL_TIMEOUT, () => response.destroy());
    try {
      return await transfer();
    } finally {
      this.open.delete(place);
    }
  }
}
