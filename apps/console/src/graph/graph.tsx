import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { GUTTER, inOneColumn, layOut, type Linked, NODE, type Placed } from './layout.js';

const MOST_NODES = 200;
const WIDEST_COLUMN = 360;

export interface GraphNode extends Linked {
  title: string;
  caption: string;
  state?: string;
  /** A call that another node made, as against a step that follows it. */
  isCall?: boolean;
}

interface Props {
  nodes: GraphNode[];
  selected?: string;
  onSelect: (id: string) => void;
}

/** Nodes are buttons, in the order of the work, so the graph reads and tabs as a list does. */
export function Graph({ nodes: all, selected, onSelect }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(Infinity);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry!.contentRect.width));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);
  const wide = layOut(all.slice(0, MOST_NODES));
  const isColumn = wide.width > room;
  const { height, nodes, edges } = isColumn ? inOneColumn(wide) : wide;
  const width = isColumn ? Math.min(room, WIDEST_COLUMN) : wide.width;
  const nodeWidth = isColumn ? width - GUTTER : NODE.width;
  const titles = new Map(all.map(({ id, title }) => [id, title]));
  return (
    <>
      <div ref={frame} class="graph">
        <div style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden="true">
            {edges.map(({ from, to }, index) => (
              <path key={index} d={(isColumn ? sideArrow : arrow)(from, to)} class={to.node.isCall ? 'call' : ''} />
            ))}
          </svg>
          {nodes.map(({ node: { id, title, caption, state, needs }, x, y }) => (
            <button
              key={id}
              class="node"
              data-state={state}
              aria-pressed={id === selected}
              onClick={() => onSelect(id)}
              title={[`${title}: ${caption}`, ...needs.map((need) => `after ${titles.get(need)}`)].join('\n')}
              style={{ left: `${x}px`, top: `${y}px`, width: `${nodeWidth}px`, height: `${NODE.height}px` }}
            >
              <b>{title}</b>
              <small>{caption}</small>
            </button>
          ))}
        </div>
      </div>
      {all.length > MOST_NODES && (
        <p class="muted">
          The first {MOST_NODES} of {all.length} are drawn.
        </p>
      )}
    </>
  );
}

function arrow(from: Placed<GraphNode>, to: Placed<GraphNode>): string {
  const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x - 2, to.y + NODE.height / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle - 8} ${y2} ${x2} ${y2}m-5 -4l5 4l-5 4`;
}

/** It leaves below a node's middle and arrives above it, and bows out further the longer it is. */
function sideArrow(from: Placed<GraphNode>, to: Placed<GraphNode>): string {
  const [y1, y2] = [from.y + NODE.height * 0.7, to.y + NODE.height * 0.3];
  const x = Math.max(-10, GUTTER - 20 - (y2 - y1) / 6);
  return `M${GUTTER} ${y1}C${x} ${y1} ${x} ${y2} ${GUTTER - 2} ${y2}m-5 -4l5 4l-5 4`;
}
