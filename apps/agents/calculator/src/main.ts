import { defineApp } from 'rookery';
import { CalculatorAgent } from './calculator.agent.js';

export default defineApp({ agents: [CalculatorAgent] }).serveIfMain(import.meta.url);
