import type { SkillOptions } from 'rookery';
import type { Ratio } from '#samples/arithmetic';

export const NAMES = {
  sin: { en: 'sine', zh: '正弦' },
  cos: { en: 'cosine', zh: '余弦' },
  tan: { en: 'tangent', zh: '正切' },
};

/** What a card says of the skill for one ratio. The three differ only in its name, so that the router goes by that. */
export function describesRatio(ratio: Ratio): Pick<SkillOptions, 'description' | 'tags' | 'examples'> {
  const { en, zh } = NAMES[ratio];
  return {
    description: `Computes the ${en} (${ratio}) of one angle, in radians or degrees. 计算一个角的${zh}值。`,
    tags: [en, ratio, 'trigonometry', zh, '三角函数'],
    examples: [
      `Find the ${en} of 1.2`,
      `${ratio}(2.5)`,
      `${ratio} 45°`,
      `How much is the ${en} of 60 degrees?`,
      `Work out ${ratio}(π/3) for me`,
      `${en} of minus two radians`,
      `Could you tell me the ${ratio} of 0.25?`,
      `Round ${ratio}(0.8) to three decimal places`,
      `求45度的${zh}`,
      `1.2的${zh}值是多少`,
      `帮我算一下 ${ratio}(π/4)`,
      `${ratio} 60° 等于几`,
      `三十度角的${zh}`,
    ],
  };
}
