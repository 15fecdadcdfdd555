import type { Schedule } from '#api';
import { valuesOf } from '../content/input-fields.js';
import { useForm } from '../drafts.js';
import { linkTo } from '../route.js';
import { ifVisible, rookery } from '../session/session.js';
import { Field, submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';

const OVERLAPS = {
  skip: 'Skip this one',
  allow: 'Start it too',
  queue: 'Start it afterwards',
  cancel: 'Cancel the last',
};
const INPUT = [{ name: 'input', required: false }];

/** Text is shown as it is, unless it would be read back as JSON. */
function inputText(input: unknown): string {
  return typeof input === 'string' && valuesOf(INPUT, { input }).input === input
    ? input
    : (JSON.stringify(input) ?? '');
}

export function ScheduleForm({ saved, onSaved }: { saved?: Schedule; onSaved?: () => void }) {
  const form = useForm(`schedule.${saved?.name ?? ''}`, {
    name: saved?.name ?? '',
    cron: saved?.cron ?? '',
    timeZone: saved?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    skill: saved?.skill ?? 'orchestrate',
    input: inputText(saved?.input),
    overlap: saved?.overlap ?? 'skip',
  });
  const save = useAction(async () => {
    const { name = '', cron = '', timeZone, skill = '', overlap } = form.fields;
    const definition = {
      cron: cron.trim(),
      timeZone,
      skill,
      overlap: overlap as Schedule['overlap'],
      ...valuesOf(INPUT, form.fields),
    };
    const namesake = saved ? undefined : await ifVisible('schedules', () => rookery.schedules.get(name));
    // One that is the same was saved by a request whose answer was lost.
    if (
      namesake &&
      JSON.stringify({ ...namesake, input: undefined, ...definition }) !==
        JSON.stringify({ ...namesake, input: namesake.input })
    )
      throw new Error(`There is a schedule “${name}” already.`);
    await rookery.schedules.save(name, { ...definition, missed: saved?.missed, paused: saved?.paused });
    form.clear();
    onSaved?.();
    return linkTo('schedules', name);
  });
  return (
    <form class="stack narrow" onSubmit={submitting(() => save.run())}>
      {!saved && (
        <Field label="Name">
          <input {...form.bind('name')} required autocomplete="off" />
        </Field>
      )}
      <Field label="Cron expression" hint="Minute, hour, day, month, weekday. 0 9 * * 1-5 is nine o’clock on weekdays.">
        <input {...form.bind('cron')} required autocomplete="off" />
      </Field>
      <Field label="Time zone">
        <input {...form.bind('timeZone')} required autocomplete="off" />
      </Field>
      <Field label="Skill or workflow" hint="With orchestrate, the input is routed as a request.">
        <input {...form.bind('skill')} required autocomplete="off" />
      </Field>
      <Field label="Input" hint="Text, or JSON.">
        <textarea {...form.bind('input')} rows={2} />
      </Field>
      <Field label="While the last run has not ended">
        <select {...form.bind('overlap')}>
          {Object.entries(OVERLAPS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Problem message={save.error?.message} />
      <div>
        <button class="primary" aria-busy={save.busy}>
          Save
        </button>
      </div>
    </form>
  );
}
