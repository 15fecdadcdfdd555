import { defineApp } from 'rookery';
import { SineAgent } from './sine.agent.js';

export default defineApp({ name: 'sine', agents: [SineAgent] }).serveIfMain(import.meta.url);
