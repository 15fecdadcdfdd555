import { Agent, NOT_CONFIRMED, readYesOrNo, reply, Skill, type TaskContext, TaskRejection } from 'rookery';
import { z } from 'zod';
import { BookingOffice } from './booking-office.js';
import { bookingIdsIn, bookingsDescribed, Cancellation, readBookingId } from './cancellation.js';
import { Journey, readJourney } from './journey.js';
import { Ticket } from './ticket.js';
import { type Offer, WORDING } from './wording.js';

@Agent({
  name: 'ticket',
  description: 'Books, lists and cancels train tickets on a sample timetable',
  version: '1.0.0',
})
export class TicketAgent {
  constructor(private readonly office: BookingOffice) {}

  @Skill({
    id: 'book_ticket',
    name: 'Book a train ticket',
    description:
      'Books a seat on a train from one city to another on a date. The booking is simulated. 预订两个城市之间的火车票、高铁票。',
    tags: ['train', 'ticket', 'book', 'reserve', '订票', '买票', '火车票', '高铁'],
    examples: [
      'Book a train from Nanjing to Wuhan on Friday',
      'I need a ticket to Shenzhen',
      'Reserve a seat from Chengdu to Beijing for 12 March',
      'Buy me a rail ticket, Hangzhou to Shanghai, tomorrow morning',
      'Get me on a train to Guangzhou the day after tomorrow',
      'Book me a ticket',
      '买一张后天从南京去武汉的高铁票',
      '我要订票',
      '麻烦订下票',
      '帮我订一张到成都的票',
      '给我订下周一成都到深圳的车票',
      '预订3月12日杭州至北京的动车',
      '我想坐火车去上海，帮忙买张票',
      '周五从武汉出发到杭州，订一张票',
    ],
    effects: 'keyed',
    confirm: false,
    scopes: ['tickets:book'],
    input: Journey,
    output: Ticket,
    parse: readJourney,
    question: ({ missing, language }) => WORDING[language].missing(missing),
  })
  async book(task: TaskContext<Journey>) {
    // A model may have made up a city or a day, and the router may only have guessed that a booking is meant.
    const guessed = task.message.metadata?.chosenBy === 'guess';
    const unsure = task.input.confirm || guessed || task.inferred.some((field) => field !== 'confirm');
    const offer = unsure ? await this.confirmOffer(task) : undefined;
    const ticket = await task.step('book', async (key) => {
      const booked = await this.office.book(task, key, offer);
      task.audit('booking.made', { bookingId: booked.bookingId });
      return booked;
    });
    return reply(WORDING[task.language].booked(ticket, task.timeZone), ticket);
  }

  @Skill({
    id: 'list_bookings',
    name: 'List bookings',
    description: "Lists the caller's upcoming train bookings. 查看我已订的车票和订单。",
    tags: ['my bookings', 'my tickets', 'reservations', '我的订单', '已订车票'],
    examples: [
      'Show my bookings',
      'Which train tickets do I have?',
      'List my reservations',
      'What have I booked so far?',
      'Do I have any upcoming train journeys?',
      '查看我的订单',
      '我订了哪些票',
      '列出我的火车票',
      '查一下我的订票记录',
      '我有哪些已经买好的车票',
    ],
    effects: 'none',
    output: z.object({ bookings: z.array(Ticket) }),
  })
  async list(task: TaskContext) {
    const bookings = await this.office.upcoming(task);
    const words = WORDING[task.language];
    return reply(bookings.length > 0 ? words.bookings(bookings) : words.noBookings, { bookings });
  }

  @Skill({
    id: 'cancel_booking',
    name: 'Cancel a booking',
    description: "Cancels one of the caller's train bookings and frees its seat. 取消火车票订单，退票。",
    tags: ['cancel', 'refund', 'booking', '退票', '取消订单'],
    examples: [
      'Cancel booking BK3F9A12C47D0E',
      'Cancel my train ticket',
      'I want a refund for my ticket to Wuhan',
      'Please drop my reservation',
      "I'm not travelling after all, cancel that booking",
      '取消订单 BK7C21E09B55A4',
      '我要退票',
      '把去南京的火车票退了',
      '帮我取消刚才订的票',
      '行程变了，车票不要了',
    ],
    effects: 'keyed',
    confirm: false,
    scopes: ['tickets:book'],
    input: Cancellation,
    output: Ticket,
    parse: (text, reading) => ({ bookingId: readBookingId(text, reading) }),
  })
  async cancel(task: TaskContext<Cancellation>) {
    const id = task.input.bookingId ?? (await this.askWhichBooking(task));
    const ticket = await task.step('cancel', async () => {
      const canceled = await this.office.cancel(task, id);
      task.audit('booking.canceled', { bookingId: id });
      return canceled;
    });
    return reply(WORDING[task.language].canceled(ticket), ticket);
  }

  private async confirmOffer(task: TaskContext<Journey>): Promise<Offer> {
    const words = WORDING[task.language];
    const offer = await task.step('offer', () => this.office.offer(task), { effects: 'none' });
    for (;;) {
      const { text, data } = await task.ask(reply(words.confirm(offer), offer));
      const agrees =
        typeof data === 'boolean' && !text ? data : readYesOrNo(text.replace(/book it|^订吧/i, 'go ahead'));
      if (agrees) return offer;
      if (agrees === false) throw new TaskRejection(words.nothingBooked, { code: NOT_CONFIRMED });
    }
  }

  private async askWhichBooking(task: TaskContext<Cancellation>): Promise<string> {
    const upcoming = await task.step('upcoming', () => this.office.upcoming(task), { effects: 'none' });
    const meant = bookingsDescribed(task.text, upcoming, task);
    const [named] = bookingIdsIn(task.text);
    if (named && meant.length === 0) {
      throw new TaskRejection(WORDING[task.language].noSuchBooking(named), { code: 'no_such_booking' });
    }
    return this.chooseAmong(task, meant.length > 0 ? meant : upcoming);
  }

  /** Asks again for as long as each answer narrows the choice. */
  private async chooseAmong(task: TaskContext<Cancellation>, bookings: Ticket[]): Promise<string> {
    const words = WORDING[task.language];
    const [first, second] = bookings;
    if (!first) throw new TaskRejection(words.noBookings, { code: 'no_such_booking' });

    const question = second ? `${words.bookings(bookings)}\n${words.whichBooking}` : words.confirmCancel(first);
    const { text, data } = await task.ask(reply(question, { bookings }));
    const agrees = !second && (data === true || readYesOrNo(text.replace(/cancel(?: it)?|取消|退/i, '')) === true);
    const id = agrees
      ? first.bookingId
      : (Cancellation.safeParse(data).data?.bookingId ??
        readBookingId(text, { language: task.language, answering: true }));
    if (id) return id;
    const fewer = bookingsDescribed(text, bookings, task);
    if (fewer.length > 0 && fewer.length < bookings.length) return this.chooseAmong(task, fewer);
    throw new TaskRejection(words.nothingCanceled, { code: NOT_CONFIRMED });
  }
}
