import type { Delegation, Peer, PeerInstance, PeerSession } from '#registry';

/** Opens sessions with other agents. The app provides it, so that the runtime knows no wire. */
export abstract class PeerConnector {
  /** Does no I/O. `instance` is one of the peer's own. */
  abstract connect(peer: Peer, instance: PeerInstance, delegation: Delegation): PeerSession;
}
