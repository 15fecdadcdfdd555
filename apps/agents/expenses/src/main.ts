import { defineApp } from 'rookery';
import { ExpensesAgent } from './expenses.agent.js';
import { PaymentProvider } from './payment-provider.js';
import { ExpensesSettings } from './settings.js';

export default defineApp({
  agents: [ExpensesAgent],
  providers: [PaymentProvider],
  settings: ExpensesSettings,
}).serveIfMain(import.meta.url);
