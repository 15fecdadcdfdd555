import { streamed } from '../load/callers.js';
import { throughput } from '../scenario.js';

export default throughput({ title: 'Streamed echo, 64 connections', binding: streamed, atLeast: 4 });
