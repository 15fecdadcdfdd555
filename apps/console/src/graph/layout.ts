export const NODE = { width: 176, height: 58 };
const GAP = { x: 52, y: 16 };
/** Room beside a single column, for its arrows. */
export const GUTTER = 44;

export interface Linked {
  id: string;
  needs: readonly string[];
}

export interface Placed<Node> {
  node: Node;
  x: number;
  y: number;
}

export interface Layout<Node> {
  width: number;
  height: number;
  nodes: Placed<Node>[];
  edges: { from: Placed<Node>; to: Placed<Node> }[];
}

/** Puts each node of an acyclic graph one column to the right of the last that it needs, with the columns centred. */
export function layOut<Node extends Linked>(nodes: readonly Node[]): Layout<Node> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const needed = (node: Node) => node.needs.flatMap((id) => byId.get(id) ?? []);
  const depths = new Map<Node, number>();
  function depthOf(node: Node): number {
    if (!depths.has(node)) depths.set(node, 1 + Math.max(-1, ...needed(node).map(depthOf)));
    return depths.get(node)!;
  }

  const columns: Node[][] = [];
  for (const node of nodes) (columns[depthOf(node)] ??= []).push(node);
  const rows = Math.max(0, ...columns.map(({ length }) => length));
  const [stepX, stepY] = [NODE.width + GAP.x, NODE.height + GAP.y];

  const places = new Map<Node, Placed<Node>>();
  const pull = (node: Node) => needed(node).reduce((sum, need, _, all) => sum + places.get(need)!.y / all.length, 0);
  columns.forEach((column, depth) => {
    // Near what it needs, a node's edges cross fewer others.
    column.sort((one, other) => pull(one) - pull(other));
    column.forEach((node, row) =>
      places.set(node, { node, x: depth * stepX, y: (row + (rows - column.length) / 2) * stepY }),
    );
  });

  const placed = [...places.values()];
  return {
    width: columns.length * stepX - GAP.x,
    height: rows * stepY - GAP.y,
    nodes: placed,
    edges: placed.flatMap((to) => needed(to.node).map((need) => ({ from: places.get(need)!, to }))),
  };
}

/** The same graph in one column, for where its columns do not fit side by side. */
export function inOneColumn<Node>({ nodes, edges }: Layout<Node>): Layout<Node> {
  const moved = new Map(nodes.map((placed, row) => [placed, { ...placed, x: GUTTER, y: row * (NODE.height + GAP.y) }]));
  return {
    width: GUTTER + NODE.width,
    height: nodes.length * (NODE.height + GAP.y) - GAP.y,
    nodes: [...moved.values()],
    edges: edges.map(({ from, to }) => ({ from: moved.get(from)!, to: moved.get(to)! })),
  };
}
