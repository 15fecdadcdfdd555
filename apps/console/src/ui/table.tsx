import type { ComponentChildren } from 'preact';
import type { Page } from '#api';
import type { Fields } from '../drafts.js';
import { href } from '../route.js';
import type { Loading } from './hooks.js';
import { Loaded } from './states.js';

/** Each column's heading, and what it shows of a row. */
export type Columns<Row> = Record<string, (row: Row, index: number) => ComponentChildren>;

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Columns<Row>;
  /** For rows that may move. */
  keyOf?: (row: Row) => string;
  rowClass?: string;
  /** By the column's heading. */
  cellClasses?: Record<string, string>;
}

/** On a phone, each row is a card, and the styles put a cell's `data-column` before it. */
export function Table<Row>({ rows, columns, keyOf, rowClass, cellClasses }: TableProps<Row>) {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index} class={rowClass}>
              {Object.entries(columns).map(([heading, cellOf]) => (
                <td key={heading} class={cellClasses?.[heading]} data-column={heading}>
                  {cellOf(row, index)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A cell's content, with a note in small print below it. */
export const noted = (content: ComponentChildren, note: ComponentChildren) => (
  <>
    {content}
    <small>{note}</small>
  </>
);

interface PagedProps<Row> extends Omit<TableProps<Row>, 'rows'> {
  from: Loading<Page<Row>>;
  path: string;
  query: Fields;
  /** What is shown in place of an empty list. */
  children: ComponentChildren;
}

/** One page of a list, with links to the first and the next. */
export function PagedTable<Row>({ from, path, query, children, ...table }: PagedProps<Row>) {
  const link = (cursor: string, text: string) => (
    <a class="button" href={href(path, { ...query, cursor })}>
      {text}
    </a>
  );
  const page = ({ items, nextCursor }: Page<Row>) => (
    <>
      <Table rows={items} {...table} />
      {(nextCursor || query.cursor) && (
        <nav class="row" aria-label="Pages">
          {query.cursor && link('', 'First page')}
          {nextCursor && link(nextCursor, 'Next page')}
        </nav>
      )}
    </>
  );
  return <Loaded from={from}>{(loaded) => (loaded.items.length === 0 ? children : page(loaded))}</Loaded>;
}
