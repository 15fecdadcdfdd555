import { useEffect, useRef, useState } from 'preact/hooks';
import type { Part } from '#api';
import { filePart } from '../content/files.js';
import { submitting } from '../ui/forms.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';

interface Props {
  placeholder: string;
  draft?: string;
  busy: boolean;
  onSend: (text: string, files: Part[]) => void;
}

export function Composer({ placeholder, draft = '', busy, onSend }: Props) {
  const [text, setText] = useState(draft);
  const [files, setFiles] = useState<File[]>([]);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => box.current?.focus(), []);

  const attach = (more?: FileList | null) => setFiles([...files, ...(more ?? [])]);
  const send = useAction(async () => {
    if (busy || (!text.trim() && files.length === 0)) return;
    onSend(text.trim(), await Promise.all(files.map(filePart)));
    setText('');
    setFiles([]);
    box.current?.focus();
  });

  function sendOnEnter(event: KeyboardEvent) {
    // In an input method, Enter picks a character.
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send.run();
  }

  return (
    <form class="composer" onSubmit={submitting(() => send.run())}>
      <Problem message={send.error?.message} />
      <textarea
        ref={box}
        aria-label="Message"
        placeholder={placeholder}
        rows={2}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
      <div class="row">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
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
            aria-label={`Remove ${file.name}`}
            onClick={() => setFiles(files.toSpliced(index, 1))}
          >
            {file.name} ×
          </button>
        ))}
        <button class="primary end" disabled={busy}>
          Send
        </button>
      </div>
    </form>
  );
}
