import { jsonRpc } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({
  title: 'Blocking echo from 1,000 users, 64 connections',
  binding: jsonRpc,
  users: 1000,
  atLeast: 4,
});
