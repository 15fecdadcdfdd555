import { ask, jsonRpc } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({
  title: 'POST /api/v1/ask routed to echo, beside a direct call to the SDK, 64 connections',
  binding: ask,
  peerBinding: jsonRpc,
  atLeast: 4,
});
