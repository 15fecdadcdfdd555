import { Store } from './store.js';

export interface Route {
  section: string;
  /** The one thing in the section that is open. */
  id?: string;
  query: Record<string, string>;
}

/** Places are in the fragment, so the server has one page to serve, and needs no knowledge of its own path. */
export function readRoute(): Route {
  const [, section = 'chat', id, search] = /^#\/(\w+)(?:\/([^/?]+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return {
    section,
    id: id && new URLSearchParams(`id=${id}`).get('id')!,
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

export const route = new Store(readRoute());

export function href(path: string, query: Record<string, string> = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${path}${search && `?${search}`}`;
}

/** The address of one thing in a section. */
export const linkTo = (section: string, id: string, query?: Record<string, string>) =>
  href(`${section}/${encodeURIComponent(id)}`, query);

export function go(path: string, query?: Record<string, string>): void {
  location.hash = href(path, query);
}
