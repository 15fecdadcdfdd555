import { defineApp } from 'rookery';
import { BookingOffice } from './booking-office.js';
import { StoreModule } from './store/store.module.js';
import { TicketAgent } from './ticket.agent.js';

export default defineApp({
  name: 'ticket',
  agents: [TicketAgent],
  imports: [StoreModule],
  providers: [BookingOffice],
}).serveIfMain(import.meta.url);
