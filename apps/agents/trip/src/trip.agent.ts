import { Agent, reply, Skill, type TaskContext } from 'rookery';
import { ChatModel } from 'rookery/model';
import { dayOf } from '#samples/dates';
import { describeForecast, Forecast } from '#samples/forecast';
import { adviseOn } from './activities.js';
import { Outing, Plan, readOuting } from './outing.js';

@Agent({
  name: 'trip',
  description: 'Advises on an outing, given the weather',
  version: '1.0.0',
  calls: ['get_weather'],
})
export class TripAgent {
  constructor(private readonly model: ChatModel) {}

  @Skill({
    id: 'plan_trip',
    name: 'Plan an outing',
    description:
      'Advises whether a day and a place suit an activity, such as hiking or a picnic, and what to take. 判断某天某地是否适合某项活动，并给出出游建议。',
    tags: ['trip', 'outing', 'activity', 'plan', 'advice', 'hiking', '出游', '活动', '行程建议', '适合'],
    examples: [
      'Plan a hiking trip in Hangzhou for Saturday',
      'Is tomorrow a good day for a picnic in Nanjing?',
      'Should I go cycling in Chengdu on Friday?',
      'I want to go camping near Beijing on 3 May, any advice?',
      "We're thinking of sightseeing in Shanghai, what should we take?",
      'Shall we go skiing or skating near Beijing on Sunday?',
      'Is Monday good for skiing in Tianjin?',
      'Is the weather good for hiking around the Purple Mountain in Nanjing on Sunday?',
      'Is the weather good for a bike ride by the lake in Wuhan?',
      'Is Guangzhou good for fishing?',
      'Help me plan a day out in Wuhan',
      'Would running in Shenzhen today be a good idea?',
      '明天去杭州爬山合适吗',
      '周六想在南京野餐，有什么建议',
      '帮我规划一下后天在成都的骑行',
      '北京今天适合跑步吗',
      '周五去深圳游泳或者钓鱼好不好',
      '我打算下周三去广州玩，给点出游建议',
      '计划5月3日去武汉露营，需要准备什么',
    ],
    effects: 'none',
    input: Outing,
    output: Plan,
    remembers: true,
    parse: readOuting,
    question: ({ missing, language }) =>
      missing.includes('location')
        ? { en: 'Which city is the outing in?', zh: '请问打算去哪个城市？' }[language]
        : { en: 'What would you like to do there?', zh: '请问打算去做什么？' }[language],
  })
  async plan(task: TaskContext<Outing>) {
    const { location, activity } = task.input;
    const { language } = task;
    const date = dayOf(task.input.date ?? 'today', task);
    const forecast = Forecast.parse((await task.call('get_weather', { location, date })).data);

    const advice = await this.model.step(task, 'advice', {
      instructions:
        'In two or three sentences, say whether the forecast suits the activity and what to take. Use no facts but those given.',
      input: { activity, forecast },
      language,
    });
    const recommendation = `${activity}${{ en: ': ', zh: '：' }[language]}${advice ?? adviseOn(activity, forecast, language)}`;
    const plan: Plan = { request: { date, activity, location }, weather_info: forecast, recommendation };
    return reply(`${describeForecast(forecast, language)}\n${recommendation}`, plan);
  }
}
