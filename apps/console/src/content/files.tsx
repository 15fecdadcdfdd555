import { useEffect, useMemo } from 'preact/hooks';
import type { Part } from '#api';
import { request } from '../api/http.js';
import { useAction } from '../ui/hooks.js';
import { OutsideLink } from './link.js';

/** Not SVG, which can hold a script. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;
const READABLE = /^text\/|json|xml|yaml/;
const PREVIEW_BYTES = 20_000;
const STORED = /\/(?:api\/v1|agents\/[^/]+)\/files\/([0-9a-f-]{36})$/;

export function FileView({ part: { raw, url = '', filename, mediaType = '' } }: { part: Part }) {
  if (raw !== undefined) return <Download base64={raw} filename={filename ?? 'file'} mediaType={mediaType} />;
  const id = STORED.exec(url)?.[1];
  if (id) return <StoredFile id={id} filename={filename ?? 'file'} />;
  return (
    <div class="file">
      <OutsideLink url={url}>{filename ?? url}</OutsideLink>
    </div>
  );
}

/** A plain link would carry no token. The token goes only to the console's own orchestrator, whatever the URL's host. */
function StoredFile({ id, filename }: { id: string; filename: string }) {
  const download = useAction(async () => {
    const bytes = await (await request(`api/v1/files/${id}`)).blob();
    const href = URL.createObjectURL(bytes.slice(0, bytes.size, 'application/octet-stream'));
    Object.assign(document.createElement('a'), { href, download: filename }).click();
    URL.revokeObjectURL(href);
  });
  return (
    <div class="file">
      <button aria-busy={download.busy} onClick={() => download.run()}>
        Download {filename}
      </button>
      {download.error && <small role="alert">{download.error.message}</small>}
    </div>
  );
}

function Download({ base64, filename, mediaType }: { base64: string; filename: string; mediaType: string }) {
  const isPicture = PICTURE.test(mediaType);
  const { bytes, url } = useMemo(() => {
    const bytes = bytesOf(base64);
    // A blob has the console's origin. With its own type, an HTML file opened in a tab would run beside the token.
    const blob = new Blob([bytes], { type: isPicture ? mediaType : 'application/octet-stream' });
    return { bytes, url: URL.createObjectURL(blob) };
  }, [base64, mediaType]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <div class="file">
      <div class="row">
        <a href={url} download={filename}>
          {filename}
        </a>
        <small>{[mediaType, sizeOf(bytes.length)].filter(Boolean).join(' · ')}</small>
      </div>
      {isPicture && <img src={url} alt={filename} />}
      {READABLE.test(mediaType) && (
        <details>
          <summary>{bytes.length > PREVIEW_BYTES ? 'Its beginning' : 'Contents'}</summary>
          <pre>{new TextDecoder().decode(bytes.subarray(0, PREVIEW_BYTES))}</pre>
        </details>
      )}
    </div>
  );
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}

function sizeOf(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function filePart(file: File): Promise<Part> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read`));
    reader.onload = () => {
      const url = reader.result as string;
      resolve({ raw: url.slice(url.lastIndexOf(',') + 1), filename: file.name, mediaType: file.type || undefined });
    };
    reader.readAsDataURL(file);
  });
}
