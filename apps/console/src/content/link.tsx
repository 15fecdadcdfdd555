import type { ComponentChildren } from 'preact';

/** An address that someone else wrote is a link only if it is a web address. */
export function OutsideLink({ url, children = url }: { url: string; children?: ComponentChildren }) {
  if (!/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
