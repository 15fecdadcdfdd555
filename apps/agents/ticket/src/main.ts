import { defineApp } from 'rookery';
import { CITIES_TIME_ZONE } from '#samples/places';
import { BookingOffice } from './booking-office.js';
import { StoreModule } from './store/store.module.js';
import { TicketAgent } from './ticket.agent.js';

export default defineApp({
  agents: [TicketAgent],
  defaults: { TIME_ZONE: CITIES_TIME_ZONE },
  imports: [StoreModule],
  providers: [BookingOffice],
}).serveIfMain(import.meta.url);
