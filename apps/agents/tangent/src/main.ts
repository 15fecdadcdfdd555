import { defineApp } from 'rookery';
import { TangentAgent } from './tangent.agent.js';

export default defineApp({ name: 'tangent', agents: [TangentAgent] }).serveIfMain(import.meta.url);
