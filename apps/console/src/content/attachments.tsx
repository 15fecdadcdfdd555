import { useRef, useState } from 'preact/hooks';
import type { Part } from '#api';
import { draftOf } from '../drafts.js';
import { rookery } from '../session/session.js';
import { useStore } from '../store.js';
import { Problem } from '../ui/states.js';

/** Every skill can read an inline file, and a draft has room for a few small ones. Others are uploaded. */
const INLINE_BYTES = 512 * 1024;

/** The files of a draft. Each is read or uploaded as it is picked, so that the draft can keep it. */
export function useAttachments(name: string) {
  const draft = draftOf<Part[]>(`${name}.files`);
  const files = useStore(draft) ?? [];
  const [arriving, setArriving] = useState<File[]>([]);
  const [problem, setProblem] = useState<string>();
  const picker = useRef<HTMLInputElement>(null);

  async function attach(picked: File[]) {
    setProblem(undefined);
    setArriving((all) => [...all, ...picked]);
    for (const file of picked) {
      try {
        const room = INLINE_BYTES - (draft.value ?? []).reduce((sum, { raw = '' }) => sum + raw.length, 0);
        const content =
          file.size <= room
            ? { raw: await base64Of(file) }
            : { url: (await rookery.files.upload(file, file.name)).url };
        draft.set([...(draft.value ?? []), { ...content, filename: file.name, mediaType: file.type || undefined }]);
      } catch (error) {
        setProblem(`${file.name} was not attached: ${(error as Error).message}`);
      }
      setArriving((all) => all.filter((one) => one !== file));
    }
  }

  const remove = (gone: Part[]) => draft.set(draft.value?.filter((file) => !gone.includes(file)));
  const controls = (
    <>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          void attach([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
      <button type="button" onClick={() => picker.current?.click()}>
        Attach files
      </button>
      {files.map((file, index) => (
        <button
          key={index}
          type="button"
          class="chip"
          aria-label={`Remove ${file.filename}`}
          onClick={() => remove([file])}
        >
          {file.filename} ×
        </button>
      ))}
      {arriving.length > 0 && (
        <span class="progress" role="status">
          Attaching {arriving[0]!.name}
        </span>
      )}
      <Problem message={problem} />
    </>
  );
  return { files, isBusy: arriving.length > 0, remove, controls };
}

async function base64Of(file: File): Promise<string> {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}
