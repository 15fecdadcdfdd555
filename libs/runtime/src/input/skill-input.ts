import type { z } from 'zod';
import { type Answer, Clarification, type Reading, type SkillDefinition, TaskRejection } from '#agent';
import { fromJson } from '#protocol';
import { type Fields, type FilledInput, fillInput, type InputForm, missingFrom, type Progress } from './fill-input.js';

export interface GatheredInput extends FilledInput {
  /** The fields that the chat model filled in. */
  inferred: string[];
}

export interface InputSources {
  setting: Pick<Reading<Fields>, 'language' | 'timeZone' | 'previous'>;
  ask(question: string, key: string): Promise<Answer>;
  /** Has the chat model read the text, when there is one. */
  extract?: (key: string, text: string, reading: Reading<Fields>) => Promise<Fields>;
}

/** Fills a skill's input. Words are read by the skill's parser, and then by the model. */
export async function gatherInput(
  skill: SkillDefinition,
  first: Answer,
  sources: InputSources,
): Promise<GatheredInput> {
  const schema = skill.input as z.ZodObject;
  const byModel: Fields = {};
  const readingOf = ({ known, round, receivedAt, files }: Progress): Reading<Fields> => {
    return {
      known,
      missing: missingFrom(schema, known),
      answering: round > 0,
      ...sources.setting,
      now: receivedAt,
      files,
    };
  };
  const form: InputForm = {
    schema,
    readsFiles: skill.parse !== undefined && skill.inputModes !== undefined,
    async read(text, progress, data) {
      const parsed = skill.parse?.(text, readingOf(progress) as Reading<unknown>);
      const known = { ...progress.known, ...(parsed instanceof Clarification ? parsed.understood : parsed), ...data };
      if (parsed instanceof Clarification) return { fields: known, clarification: parsed.question };
      const reading = readingOf({ ...progress, known });
      if (skill.parse && reading.missing.length === 0) return { fields: known };
      const { whole, extracted } = await readFreely(skill, text, reading, `input#${progress.round}`, sources);
      Object.assign(byModel, extracted);
      return { fields: { ...whole, ...extracted, ...defined(known) } };
    },
    ask(progress, mistakes, clarification) {
      const reading = readingOf(progress);
      const question =
        clarification ?? skill.question?.(reading as Reading<unknown>) ?? defaultQuestion(schema, reading);
      return sources.ask(
        mistakes.length > 0 && !clarification ? `${listOf(mistakes)}. ${question}` : question,
        `input#${progress.round}`,
      );
    },
    invalid(mistakes) {
      const opening = sources.setting.language === 'zh' ? '输入无效：' : 'Invalid input: ';
      return new TaskRejection(opening + listOf(mistakes), { code: 'invalid_input' });
    },
  };
  const filled = await fillInput(form, first);
  return { ...filled, inferred: Object.keys(byModel).filter((field) => filled.given[field] === byModel[field]) };
}

function listOf(mistakes: z.core.$ZodIssue[]): string {
  return mistakes.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)).join('; ');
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
