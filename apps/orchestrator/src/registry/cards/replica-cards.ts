import { Injectable } from '@nestjs/common';
import { type Described, httpFailure, NetworkClient, type Profile, profileOf, profileSchema } from '#a2a';
import { Settings } from '#config';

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
