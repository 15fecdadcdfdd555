import { useState } from 'preact/hooks';
import type { Approval } from '#api';
import { Json } from '../content/parts.js';
import { useForm } from '../drafts.js';
import { rookery } from '../session/session.js';
import { Field } from '../ui/forms.js';
import { always, useAction, useLoad } from '../ui/hooks.js';
import { Facts, Heading } from '../ui/layout.js';
import { Empty, Loaded, Problem } from '../ui/states.js';
import { Time } from '../ui/time.js';

const MOST_SHOWN = 100;

type Seen = Approval & { isOpen: boolean };

/** An approval keeps its place once it is decided, so that no other one's button moves under a finger. */
async function loadInbox(options: { signal: AbortSignal }, seen: Seen[] = []): Promise<Seen[]> {
  const { items } = await rookery.approvals.list({ limit: MOST_SHOWN }, options);
  const all = new Map([...seen, ...items].map((approval) => [approval.id, approval]));
  return Array.from(all.values(), (approval) => ({ ...approval, isOpen: items.includes(approval) }));
}

export function ApprovalsPage() {
  const inbox = useLoad(loadInbox, [], always);
  return (
    <>
      <Heading title="Approvals" about="What other people’s tasks wait for you to decide, oldest first." />
      <Loaded from={inbox}>
        {(approvals) =>
          approvals.length === 0 ? (
            <Empty title="Nothing waits for you">New requests appear here by themselves.</Empty>
          ) : (
            approvals.map((approval) => <ApprovalCard key={approval.id} approval={approval} />)
          )
        }
      </Loaded>
    </>
  );
}

function ApprovalCard({ approval }: { approval: Seen }) {
  const { id, text, data, requester, agent, skill, createdAt, expiresAt, isOpen } = approval;
  const form = useForm(`approval.${id}`);
  const [outcome, setOutcome] = useState<string>();
  const decide = useAction(async (approve: boolean) => {
    setOutcome((await rookery.approvals.decide(id, { approve, comment: form.fields.comment || undefined })).outcome);
    form.clear();
  });
  const isClosed = outcome !== undefined || !isOpen;
  return (
    <article class="card stack approval" aria-label={`Request of ${requester}`}>
      <p class="text" dir="auto">
        <b>{text}</b>
      </p>
      <Facts
        of={{
          From: requester,
          Skill: `${agent}/${skill}`,
          Asked: <Time at={createdAt} />,
          Expires: expiresAt && <Time at={expiresAt} />,
        }}
      />
      <Json label="Details" value={data} open />
      <Field label="Comment (optional)">
        <input {...form.bind('comment')} maxLength={2000} readOnly={isClosed} autocomplete="off" />
      </Field>
      <div class="row decision">
        {isClosed ? (
          <p role="status">{outcome ? `You ${outcome} it.` : 'It has been decided, or has expired.'}</p>
        ) : (
          <>
            <button class="primary" aria-busy={decide.busy} onClick={() => decide.run(true)}>
              Approve
            </button>
            <button class="danger" aria-busy={decide.busy} onClick={() => decide.run(false)}>
              Deny
            </button>
          </>
        )}
      </div>
      <Problem message={decide.error?.message} />
    </article>
  );
}
