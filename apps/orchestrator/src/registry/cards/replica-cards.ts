import { Injectable } from '@nestjs/common';
import { httpFailure, NetworkClient } from '#client';
import { Settings } from '#config';
import { type Described, type Profile, profileOf, profileSchema } from '#registry';

/** Reads the public card of an enrolled app's replica. Only that agent serves it, so it is a health check too. */
@Injectable()
export class ReplicaCards {
  constructor(
    private readonly network: NetworkClient,
    private readonly settings: Settings,
  ) {}

  async read(cardUrl: string): Promise<Profile> {
    const reply = await this.network.send({
      url: cardUrl,
      method: 'GET',
      headers: { 'a2a-version': '1.0' },
      signal: AbortSignal.timeout(this.settings.CONNECT_TIMEOUT),
      maxBytes: this.settings.MAX_REQUEST_BYTES,
    });
    if (reply.status !== 200) throw await httpFailure(reply);
    return profileSchema.parse(profileOf(JSON.parse(await reply.text()) as Described));
  }
}
