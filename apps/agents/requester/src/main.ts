import { defineApp } from 'rookery';
import { RequesterAgent } from './requester.agent.js';

export default defineApp({ name: 'requester', agents: [RequesterAgent] }).serveIfMain(import.meta.url);
