import { defineApp } from 'rookery';
import { RequesterAgent } from './requester.agent.js';

export default defineApp({ agents: [RequesterAgent] }).serveIfMain(import.meta.url);
