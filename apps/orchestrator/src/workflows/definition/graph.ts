import type { Inspector } from '../expressions/template.js';

export interface Node {
  id: string;
  needs: readonly string[];
}

/** The order of a workflow's steps. */
export interface Graph {
  /** Places in the list of steps, each after all that it needs. */
  order: number[];
  has(id: string): boolean;
  /** Whether the step at `place` needs the step `id`, directly or through others. */
  dependsOn(place: number, id: string): boolean;
}

/** Reports repeated ids, unknown needs and a cycle. With a cycle, the order is incomplete. */
export function graphOf(steps: readonly Node[], report: Inspector['mistake']): Graph {
  const places = new Map<string, number>();
  steps.forEach(({ id }, place) => {
    if (places.has(id)) report(`"${id}" is already the id of steps[${places.get(id)}]`, ['steps', place, 'id']);
    else places.set(id, place);
  });

  const vertices = steps.map(({ id }, place): Vertex => ({ id, place, needs: [], next: [], waiting: 0, above: 0n }));
  for (const vertex of vertices) {
    steps[vertex.place]?.needs.forEach((id, index) => {
      const needed = vertices[places.get(id) ?? -1];
      if (!needed) return report(`there is no step "${id}"`, ['steps', vertex.place, 'needs', index]);
      vertex.waiting = vertex.needs.push(needed);
      needed.next.push(vertex);
    });
  }

  const sorted = vertices.filter(({ waiting }) => waiting === 0);
  for (const vertex of sorted) {
    const lineage = vertex.above | (1n << BigInt(vertex.place));
    for (const next of vertex.next) {
      next.above |= lineage;
      if (--next.waiting === 0) sorted.push(next);
    }
  }

  const cycle = cycleFrom(vertices.find(({ waiting }) => waiting > 0));
  if (cycle[0]) {
    report(`a cycle: ${[...cycle, cycle[0]].map(({ id }) => id).join(' needs ')}`, ['steps', cycle[0].place, 'needs']);
  }

  return {
    order: sorted.map(({ place }) => place),
    has: (id) => places.has(id),
    dependsOn(place, id) {
      const [vertex, other] = [vertices[place], places.get(id)];
      if (!vertex || other === undefined) return false;
      // Below a cycle nothing is known, and the cycle is the mistake to report.
      return vertex.waiting > 0 || ((vertex.above >> BigInt(other)) & 1n) === 1n;
    },
  };
}

interface Vertex {
  id: string;
  place: number;
  needs: Vertex[];
  next: Vertex[];
  /** Its needs that are not sorted yet. */
  waiting: number;
  /** A bit for each step that it depends on. */
  above: bigint;
}

/** A step that could not be sorted needs another such step, so following them must come round. */
function cycleFrom(start: Vertex | undefined): Vertex[] {
  const walked = new Set<Vertex>();
  for (let at = start; at; at = at.needs.find(({ waiting }) => waiting > 0)) {
    if (walked.has(at)) return [...walked].slice([...walked].indexOf(at));
    walked.add(at);
  }
  return [];
}
