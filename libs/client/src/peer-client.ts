import { Injectable } from '@nestjs/common';
import { DelegationTokens } from '#auth';
import { type Delegation, type Peer, PeerError, type PeerInstance, type PeerSession } from '#registry';
import { ForeignClient } from './foreign/foreign-client.js';
import { HttpTransport, JSON_RPC } from './transport/http-transport.js';
import { NetworkClient } from './transport/network-client.js';
import { Session } from './transport/session.js';

/** Speaks to any agent of the registry: to an enrolled one with a delegated token, and to a foreign one in its own way. */
@Injectable()
export class PeerClient {
  constructor(
    private readonly tokens: DelegationTokens,
    private readonly network: NetworkClient,
    private readonly foreign: ForeignClient,
  ) {}

  /** Does no I/O. `instance` is one of the peer's own. */
  connect(peer: Peer, instance: PeerInstance, delegation: Delegation): PeerSession {
    const { caller, from, signal, memory } = delegation;
    if (!peer.enrolled) {
      // An enrolled peer checks this app's grant itself.
      return this.foreign.connect(instance.url, instance.access!, delegation, async () => {
        if (await this.tokens.mayCall(peer.agent, peer.skill, caller.tenant)) return;
        throw new PeerError('refused', `The app of ${from} is not enrolled to call ${peer.agent}/${peer.skill}`);
      });
    }
    const headers = async () => ({
      authorization: `Bearer ${await this.tokens.issue({ caller, from, to: peer.agent })}`,
      ...delegation.headers,
    });
    return new Session(new HttpTransport(JSON_RPC, instance.url, this.network.send), { headers, signal, memory }, true);
  }
}
