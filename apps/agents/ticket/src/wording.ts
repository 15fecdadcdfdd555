import type { Language } from 'rookery';
import { describeDay } from '#samples/dates';
import { placeName } from '#samples/places';
import type { Ticket } from './ticket.js';

export type Offer = Pick<Ticket, 'from' | 'to' | 'date' | 'departs' | 'train' | 'price'>;

const QUESTIONS: Record<string, string> = {
  from: 'Which city are you leaving from?',
  to: 'Which city are you going to?',
  date: 'On which date?',
};
const FIELDS: Record<string, string> = { from: '出发地', to: '目的地', date: '出发日期' };

const offerInEnglish = ({ from, to, date, departs, train, price }: Offer) =>
  `train ${train} from ${from} to ${to} on ${describeDay(date, 'en')} at ${departs}, ¥${price}`;
const offerInChinese = ({ from, to, date, departs, train, price }: Offer) =>
  `${describeDay(date, 'zh')}${departs} ${placeName(from, 'zh')}到${placeName(to, 'zh')} ${train} 次，¥${price}`;

const en = {
  ticket: (ticket: Ticket) => `${ticket.bookingId}: ${offerInEnglish(ticket)}, seat ${ticket.seat}`,
  booked: (ticket: Ticket, timeZone: string) =>
    `Booked one seat, ${en.ticket(ticket)}. Dates and times are in ${timeZone}. This booking is simulated: it is no real ticket.`,
  confirm: (offer: Offer) =>
    `I can book one standard seat, one way, on ${offerInEnglish(offer)} (simulated). Shall I book it? (yes or no)`,
  missing: (fields: string[]) => fields.map((field) => QUESTIONS[field]).join(' '),
  whichRoute: 'From which city, and to which? I book one journey at a time.',
  onlyTrains: 'I book only train tickets, so I have booked nothing.',
  nothingBooked: 'I have booked nothing.',
  sameCity: 'The origin and the destination are the same city, so there is nothing to book.',
  past: (date: string, today: string, timeZone: string) => `${date} is in the past: today is ${today} in ${timeZone}.`,
  notServed: (from: string, to: string, cities: string[]) =>
    `The sample timetable has no train from ${from} to ${to}. It covers ${cities.join(', ')}.`,
  departed: (date: string) => `The trains for that time on ${date} have left. Please choose a later one.`,
  soldOut: (date: string) => `Those trains are sold out on ${date}.`,
  bookings: (tickets: Ticket[]) =>
    ['Your upcoming bookings (simulated):', ...tickets.map((each) => en.ticket(each))].join('\n'),
  noBookings: 'You have no upcoming bookings.',
  confirmCancel: (ticket: Ticket) => `Shall I cancel ${en.ticket(ticket)}? (yes or no)`,
  whichBooking: 'Which one shall I cancel? Please give its booking number, city or date.',
  noSuchBooking: (id: string) => `You have no booking ${id}.`,
  canceled: (ticket: Ticket) => `Canceled the simulated booking ${en.ticket(ticket)}.`,
  nothingCanceled: 'I have canceled nothing.',
};

const zh: typeof en = {
  ticket: (ticket) => `${offerInChinese(ticket)}，座位 ${ticket.seat}，订单号 ${ticket.bookingId}`,
  booked: (ticket, timeZone) =>
    `已预订一张车票：${zh.ticket(ticket)}。日期和时间按 ${timeZone} 时区。这是模拟预订，不是真实车票。`,
  confirm: (offer) => `可以为您模拟预订一张单程二等座：${offerInChinese(offer)}。要预订吗？（是/否）`,
  missing: (fields) => `请告诉我${new Intl.ListFormat('zh').format(fields.map((field) => FIELDS[field] ?? field))}。`,
  whichRoute: '请问从哪个城市出发，到哪个城市？我一次只能订一段行程。',
  onlyTrains: '我只能预订火车票，没有为您预订。',
  nothingBooked: '没有为您预订车票。',
  sameCity: '出发地和目的地是同一个城市，无法订票。',
  past: (date, today, timeZone) => `${date} 已经过去了，今天是 ${today}（${timeZone} 时区）。`,
  notServed: (from, to, cities) =>
    `示例时刻表里没有${placeName(from, 'zh')}到${placeName(to, 'zh')}的列车，只包含${cities.map((city) => placeName(city, 'zh')).join('、')}。`,
  departed: (date) => `${date} 这个时段的列车都已发车，请选择更晚的时间。`,
  soldOut: (date) => `${date} 的这些车次已售完。`,
  bookings: (tickets) => ['您尚未出行的订单（模拟）：', ...tickets.map((each) => zh.ticket(each))].join('\n'),
  noBookings: '您没有尚未出行的订单。',
  confirmCancel: (ticket) => `要取消这个订单吗？${zh.ticket(ticket)}（是/否）`,
  whichBooking: '要取消哪一个？请告诉我订单号、城市或日期。',
  noSuchBooking: (id) => `没有找到您的订单 ${id}。`,
  canceled: (ticket) => `已取消模拟订单：${zh.ticket(ticket)}。`,
  nothingCanceled: '没有取消任何订单。',
};

export const WORDING: Record<Language, typeof en> = { en, zh };
