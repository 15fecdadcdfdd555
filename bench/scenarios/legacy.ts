import { legacyJsonRpc } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({ title: 'Blocking echo over A2A 0.3, 64 connections', binding: legacyJsonRpc, atLeast: 4 });
