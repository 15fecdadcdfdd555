export { type Credentials, credentialsSchema, webUrl } from './foreign/credentials.js';
export { ForeignClient } from './foreign/foreign-client.js';
export { PeerClient } from './peer-client.js';
export { guardedDispatcher } from './transport/address-guard.js';
export type { HttpReply, Send } from './transport/http-request.js';
export { httpFailure } from './transport/failures.js';
export { NetworkClient } from './transport/network-client.js';
