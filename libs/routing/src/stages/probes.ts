import type { Language } from '#agent';
import { dot } from './vectors.js';

/** Sentences about nothing that an agent does. Models differ widely in how alike they find unrelated texts. */
const UNRELATED = {
  en: [
    'the old bridge was painted green last spring',
    'why do cats sleep so much',
    'she left her umbrella in the hall',
    'tell me about medieval pottery',
    'can you explain how glaciers form',
    'my neighbour plays the tuba',
    'what does the inside of a volcano look like',
    'please describe a lighthouse',
  ],
  zh: [
    '那座旧桥去年刷成了绿色',
    '猫为什么睡那么久',
    '她把伞忘在了门厅',
    '给我讲讲宋代的陶瓷',
    '请解释冰川是怎么形成的',
    '我的邻居会吹大号',
    '火山里面是什么样子',
    '帮我描述一座灯塔',
  ],
};

/** The Chinese ones in other words, which a model that reads only English cannot pair with them. */
const REWORDED = [
  '河上的老桥被漆绿了',
  '小猫咪整天打盹的原因',
  '雨具落在玄关没拿',
  '介绍古时候的瓷器',
  '积雪如何变为巨大的冰体',
  '隔壁住户演奏铜管乐器',
  '岩浆喷发口的内部构造',
  '海边给船指路的高塔',
];

export const PROBES = [...UNRELATED.en, ...UNRELATED.zh, ...REWORDED];

/** What the embeddings of `PROBES` reveal about the model that made them. */
export function traitsOf(vectors: readonly Float32Array[]) {
  const en = vectors.slice(0, UNRELATED.en.length);
  const zh = vectors.slice(en.length, -REWORDED.length);
  const paired = vectors.slice(-REWORDED.length).filter((reworded, at) => {
    const cosines = zh.map((vector) => dot(vector, reworded));
    return cosines.indexOf(Math.max(...cosines)) === at;
  });
  return {
    dimensions: en[0]?.length,
    readsChinese: paired.length > REWORDED.length / 2,
    /** The cosine that this request has with texts that are nothing to do with it. */
    floorOf: (request: Float32Array, language: Language) =>
      ({ en, zh })[language].reduce((sum, vector, _, all) => sum + dot(vector, request) / all.length, 0),
  };
}

export type ModelTraits = ReturnType<typeof traitsOf>;
