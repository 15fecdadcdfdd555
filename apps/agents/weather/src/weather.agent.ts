import { Agent, type Language, reply, Skill, type TaskContext, TaskFailure, TaskRejection } from 'rookery';
import { McpConnection } from 'rookery/model';
import { dayOf } from '#samples/dates';
import { describeForecast, Forecast, PlaceAndDay } from '#samples/forecast';
import { cityNamed, placeName } from '#samples/places';
import type { Lookup, Refusal } from './mcp/lookup.js';
import { readRequest } from './read-request.js';

@Agent({ name: 'weather', description: "Gives a city's weather forecast for a day", version: '1.0.0' })
export class WeatherAgent {
  constructor(private readonly server: McpConnection) {}

  @Skill({
    id: 'get_weather',
    name: 'Weather forecast',
    description:
      'Gives the weather in a city on a day: sun, cloud, rain or snow, temperature and humidity. 查询城市某一天的天气、气温和湿度。',
    tags: ['weather', 'forecast', 'temperature', 'rain', 'snow', '天气', '天气预报', '气温', '下雨'],
    examples: [
      "What's the weather in Chengdu today?",
      'Will it rain in Hangzhou tomorrow?',
      'Forecast for Beijing on Friday',
      'How hot is it in Shenzhen?',
      'How warm or hot is Chongqing over the weekend?',
      'Is it going to snow in Harbin on 12 January?',
      'Check the weather at my destination, Nanjing',
      'Do I need an umbrella in Shanghai?',
      'Should I wear a coat in Nanjing?',
      'Will it be chilly, warm or windy in Wuhan?',
      '去成都该穿什么衣服，要加外套吗',
      'temperature and humidity in Guangzhou',
      'Weather for Xiamen, please',
      'How cold is it in Dalian? Is it freezing there?',
      'Is it raining in Suzhou?',
      'What are the current conditions in Kunming?',
      '苏州附近下雨了吗',
      '北京今天天气如何',
      '明天杭州会下雨吗',
      '查询成都后天的天气预报',
      '深圳现在多少度',
      '武汉后天热吗，还是会很冷',
      '出门需要带伞吗',
      '下周一去武汉开会，那边冷不冷',
      '看看南京那边的天气',
      '广州周五的气温和湿度',
    ],
    effects: 'none',
    input: PlaceAndDay,
    output: Forecast,
    remembers: true,
    parse: readRequest,
    question: ({ language }) =>
      ({ en: 'Which city do you want the weather for?', zh: '请问要查哪个城市的天气？' })[language],
  })
  async forecast(task: TaskContext<PlaceAndDay>) {
    const location = cityNamed(task.input.location)?.en ?? task.input.location;
    const date = dayOf(task.input.date ?? 'today', task);
    const { data, failed, text } = await task.step('forecast', () =>
      this.server.call<Lookup>('get_forecast', { location, date }, task.signal),
    );
    if (failed || !data) {
      throw new TaskFailure(
        { en: `I could not get the forecast. ${text}`, zh: `暂时查不到天气：${text}` }[task.language],
      );
    }
    if ('refusal' in data) {
      throw new TaskRejection(explain(data, placeName(location, task.language), date, task.language));
    }
    return reply(describeForecast(data.forecast, task.language), data.forecast);
  }
}

function explain(why: Refusal, place: string, date: string, language: Language): string {
  if (why.refusal === 'date-out-of-range') {
    return {
      en: `There is no forecast for ${date}: forecasts reach about two weeks ahead and three months back.`,
      zh: `没有 ${date} 的天气预报：只能查询未来约两周和过去约三个月。`,
    }[language];
  }
  const covered = why.covered?.map((city) => placeName(city, language));
  return {
    en: `I have no forecast for "${place}".${covered ? ` The sample data covers ${covered.join(', ')}.` : ' I found no place of that name.'}`,
    zh: `查不到“${place}”的天气。${covered ? `示例数据只包含${covered.join('、')}。` : '没有找到这个地方。'}`,
  }[language];
}
