import { useEffect, useMemo } from 'preact/hooks';
import type { Part } from '#api';
import { rookery } from '../session/session.js';
import { useAction } from '../ui/hooks.js';
import { Problem } from '../ui/states.js';
import { OutsideLink } from './link.js';

/** Not SVG, which can hold a script. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;
const READABLE = /^text\/|json|xml|yaml/;
const STORED = /\/(api\/v1|agents\/[^/]+)\/files\/[\da-f-]{36}$/;
const PREVIEW_BYTES = 20_000;

export function FileView({ part: { raw, url = '', filename, mediaType = '' } }: { part: Part }) {
  if (raw !== undefined) return <Download base64={raw} filename={filename ?? 'file'} mediaType={mediaType} />;
  if (STORED.test(url)) return <StoredFile url={url} filename={filename ?? 'file'} mediaType={mediaType} />;
  return (
    <div class="file">
      <OutsideLink url={url}>{filename ?? url}</OutsideLink>
    </div>
  );
}

/** A stored file needs the token, which a link cannot send. */
function StoredFile({ url, filename, mediaType }: { url: string; filename: string; mediaType: string }) {
  const download = useAction(async () => save(await rookery.files.download(url), filename));
  return (
    <div class="file">
      <div class="row">
        <button class="link" aria-busy={download.busy} onClick={() => download.run()}>
          {filename}
        </button>
        <small>{mediaType}</small>
      </div>
      <Problem message={download.error?.message} />
    </div>
  );
}

export async function save(response: Response, filename: string): Promise<void> {
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: filename }).click();
  URL.revokeObjectURL(href);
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
          <pre tabIndex={0}>{new TextDecoder().decode(bytes.subarray(0, PREVIEW_BYTES))}</pre>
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
