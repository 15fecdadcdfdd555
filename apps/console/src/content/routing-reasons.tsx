import type { Choice, Routing } from '#api';

const nameOf = ({ agent, skill }: Choice) => `${agent}/${skill}`;

export function routingSummary({ selected }: Routing): string {
  return selected.length > 0 ? `Routed to ${selected.map(nameOf).join(', ')}` : 'Not routed';
}

export function RoutingReasons({ routing: { selected, candidates, declined, notes } }: { routing: Routing }) {
  const told = new Set([...selected, ...declined].map(nameOf));
  const groups = [
    ['chosen', selected],
    ['declined', declined],
    ['considered', candidates.filter((choice) => !told.has(nameOf(choice)))],
  ] as const;
  return (
    <ul class="reasons">
      {groups.flatMap(([verdict, choices]) =>
        choices.map((choice, index) => (
          <li key={verdict + index} class={verdict}>
            <span>
              <b>{nameOf(choice)}</b> {verdict}
            </span>
            <meter value={choice.confidence} aria-label="Confidence" />
            <span>{Math.round(choice.confidence * 100)}%</span>
            {verdict !== 'considered' && (
              <small>
                {choice.reason} ({choice.method})
              </small>
            )}
          </li>
        )),
      )}
      {notes.map((note) => (
        <li key={note}>
          <small>{note}</small>
        </li>
      ))}
      {told.size + candidates.length === 0 && (
        <li>
          <small>No skill resembles the request.</small>
        </li>
      )}
    </ul>
  );
}
