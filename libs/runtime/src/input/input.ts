import type { z } from 'zod';
import { type Answer, Clarification, type Reading, type SkillDefinition, TaskRejection } from '#agent';

type Fields = Record<string, unknown>;

export interface GatheredInput {
  input: unknown;
  /** The fields before the schema's defaults and transforms. */
  given: Fields;
  inferred: string[];
  /** Whether any words were read for it, as against data alone. */
  fromWords: boolean;
}

export interface InputSources {
  setting: Pick<Reading<Fields>, 'language' | 'timeZone' | 'previous'>;
  ask(question: string, key: string): Promise<Answer>;
  /** Has the chat model read the text, when there is one. */
  extract?: (key: string, text: string, reading: Reading<Fields>) => Promise<Fields>;
}

/**
 * Fills a skill's input from its message: from a data part, else by the skill's parser, else by the model. What is
 * still missing is asked for, and each answer is read in the same way and merged with the rest.
 */
export async function gatherInput(
  skill: SkillDefinition,
  first: Answer,
  sources: InputSources,
): Promise<GatheredInput> {
  const schema = skill.input as z.ZodObject;
  const { language } = sources.setting;
  let known: Fields = {};
  let fromWords = false;
  const byModel: Fields = {};
  for (let round = 0, message = first; ; round++) {
    const key = `input#${round}`;
    const reading = (): Reading<Fields> => {
      return {
        known,
        missing: missingFrom(schema, known),
        answering: round > 0,
        ...sources.setting,
        now: message.receivedAt,
      };
    };
    const text = message.text.trim();
    const data = dataIn(message, text, reading().missing);
    let clarification: string | undefined;

    known = { ...known, ...data };
    if (text && !(data && schema.safeParse(known).success)) {
      fromWords = true;
      const parsed = skill.parse?.(text, reading() as Reading<unknown>);
      if (parsed instanceof Clarification) clarification = parsed.question;
      known = { ...known, ...(parsed instanceof Clarification ? parsed.understood : parsed), ...data };
      if (!clarification && (!skill.parse || reading().missing.length > 0)) {
        const { whole, extracted } = await readFreely(skill, text, reading(), key, sources);
        Object.assign(byModel, extracted);
        known = { ...whole, ...extracted, ...defined(known) };
      }
    }

    const result = schema.safeParse(known);
    if (result.success && !clarification) {
      const inferred = Object.keys(byModel).filter((field) => known[field] === byModel[field]);
      return { input: result.data, given: known, inferred, fromWords };
    }

    const wrong = (result.error?.issues ?? []).filter(
      ({ path: [field] }) => field === undefined || known[field as string] !== undefined,
    );
    const problems = wrong
      .map(({ path, message: problem }) => (path.length ? `${path.join('.')}: ${problem}` : problem))
      .join('; ');
    // A program that sent bad data needs an error. A person is asked again.
    if (wrong.some(({ path: [field] }) => field === undefined || (round === 0 && data && field in data))) {
      throw new TaskRejection(`${language === 'zh' ? '输入无效：' : 'Invalid input: '}${problems}`, {
        code: 'invalid_input',
      });
    }
    for (const { path } of wrong) delete known[path[0] as string];

    const question =
      clarification ?? skill.question?.(reading() as Reading<unknown>) ?? defaultQuestion(schema, reading());
    message = await sources.ask(problems && !clarification ? `${problems}. ${question}` : question, key);
  }
}

function missingFrom(schema: z.ZodObject, known: Fields): string[] {
  return Object.entries<z.ZodType>(schema.shape)
    .filter(([field, type]) => known[field] === undefined && type._zod.optin === undefined)
    .map(([field]) => field);
}

/** A data part, or an object typed as text. A bare value stands for the one field that is missing. */
function dataIn(message: Answer, text: string, missing: string[]): Fields | undefined {
  const data = message.data ?? (text.startsWith('{') ? fromJson(text) : undefined);
  if (data === undefined) return undefined;
  if (typeof data === 'object' && !Array.isArray(data)) return data as Fields;
  return missing.length === 1 ? { [missing[0]!]: data } : undefined;
}

/** For what no parser read: the model, or for a skill without a parser, the text itself as the one missing field. */
async function readFreely(
  skill: SkillDefinition,
  text: string,
  reading: Reading<Fields>,
  key: string,
  sources: InputSources,
): Promise<{ whole: Fields; extracted?: Fields }> {
  const { shape } = skill.input as z.ZodObject<Record<string, z.ZodType>>;
  const [field, ...others] = reading.missing;
  const whole: Fields = {};
  if (!skill.parse && field !== undefined && others.length === 0) {
    const value = [text, fromJson(text)].find((candidate) => shape[field]!.safeParse(candidate).success);
    if (value !== undefined) whole[field] = value;
    if (value !== undefined && Object.keys(shape).length === 1) return { whole };
  }
  return { whole, extracted: defined(await sources.extract?.(key, text, reading)) };
}

function defaultQuestion(schema: z.ZodObject, { missing, language }: Reading<Fields>): string {
  const wanted = missing.map((field) => {
    const { description } = schema.shape[field] as z.ZodType;
    return description ? `${field} (${description})` : field;
  });
  const list = new Intl.ListFormat(language).format(wanted);
  return language === 'zh' ? `请提供：${list}` : `Please give me ${list}.`;
}

function defined(fields: object | undefined): Fields {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined));
}

function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
