import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { FairShare } from '#capacity';
import { Settings } from '#config';
import type { FileOwner } from '#persistence';
import { FileRefusal } from './refusal.js';

/** Bounds the uploads and downloads of one replica, and with them the chunks that it holds in memory. */
@Injectable()
export class Transfers {
  readonly places: FairShare;

  constructor(private readonly settings: Settings) {
    this.places = new FairShare(settings.MAX_FILE_TRANSFERS);
  }

  async run<Result>(owner: FileOwner, response: ServerResponse, transfer: () => Promise<Result>): Promise<Result> {
    const place = this.places.tryReserve(owner);
    if (!place) throw new FileRefusal('files_unavailable', 'Too many files are being transferred; try again shortly');
    response.setTimeout(this.settings.STREAM_STALL_TIMEOUT, () => response.destroy());
    try {
      return await transfer();
    } finally {
      place.release();
    }
  }
}
