import type { ComponentChildren, FunctionComponent } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { AgentPage } from './agents/agent-page.js';
import { AgentsPage } from './agents/agents-page.js';
import { ApprovalsPage } from './approvals/approvals-page.js';
import { AuditPage } from './audit/audit-page.js';
import { ChatPage } from './chat/chat-page.js';
import { href, route, type Route } from './route.js';
import { SchedulePage } from './schedules/schedule-page.js';
import { SchedulesPage } from './schedules/schedules-page.js';
import { session, signOut } from './session/session.js';
import { SignInPage } from './session/sign-in-page.js';
import { useStore } from './store.js';
import { TaskPage } from './tasks/task-page.js';
import { TasksPage } from './tasks/tasks-page.js';
import { ThemeSelect } from './theme.js';
import { Empty, Problem } from './ui/states.js';
import { UsagePage } from './usage/usage-page.js';
import { WorkflowPage } from './workflows/workflow-page.js';
import { WorkflowsPage } from './workflows/workflows-page.js';

interface Section {
  path: string;
  label: string;
  /** An SVG path, 20 units square. */
  icon: string;
  list: FunctionComponent<Route>;
  one?: FunctionComponent<Route>;
}

const SECTIONS: Section[] = [
  { path: 'chat', label: 'Chat', icon: 'M3 4h14v10H8l-4 3v-3H3z', list: ChatPage, one: ChatPage },
  { path: 'approvals', label: 'Approvals', icon: 'M3 3h14v14H3zM6.500 10l2.500 2.500 4.500-5', list: ApprovalsPage },
  { path: 'agents', label: 'Agents', icon: 'M4 7h12v9H4zM10 7V3M8 11v1M12 11v1', list: AgentsPage, one: AgentPage },
  { path: 'tasks', label: 'Tasks', icon: 'M3 5h9M6 10h11M4 15h7', list: TasksPage, one: TaskPage },
  {
    path: 'workflows',
    label: 'Workflows',
    icon: 'M2 8h4v4H2zM14 3h4v4h-4zM14 13h4v4h-4zM6 10h4M14 5h-4v10h4',
    list: WorkflowsPage,
    one: WorkflowPage,
  },
  {
    path: 'schedules',
    label: 'Schedules',
    icon: 'M10 3a7 7 0 100 14 7 7 0 000-14zM10 6v4l3 2',
    list: SchedulesPage,
    one: SchedulePage,
  },
  { path: 'usage', label: 'Usage', icon: 'M4 16v-5M10 16V4M16 16V8', list: UsagePage },
  {
    path: 'audit',
    label: 'Audit log',
    icon: 'M10 2l6 3v5c0 4-3 6-6 8-3-2-6-4-6-8V5zM7.500 10l2 2 3-4',
    list: AuditPage,
  },
];

const NoSuchPage = () => <Empty title="There is no such page">Pick one from the menu.</Empty>;

export function App() {
  const { id, user, problem } = useStore(session);
  const place = useStore(route);
  const main = useRef<HTMLElement>(null);
  const pageKey = `${place.section}/${place.id}`;
  // As after a page load, the keyboard and a screen reader start from the new page's top.
  useLayoutEffect(() => main.current?.focus(), [pageKey, id]);
  if (!id) return <SignInPage problem={problem} />;

  const section = SECTIONS.find(({ path }) => path === place.section);
  const Page = (place.id ? section?.one : section?.list) ?? NoSuchPage;
  return (
    <div class="shell" key={id}>
      <aside>
        <div class="brand">
          <img src="icon.svg" alt="" width="26" height="26" />
          Rookery
        </div>
        <nav aria-label="Sections">
          {SECTIONS.map(({ path, label, icon }) => (
            <a key={path} href={href(path)} aria-current={path === place.section ? 'page' : undefined}>
              <svg viewBox="0 0 20 20" aria-hidden="true">
                <path d={icon} />
              </svg>
              {label}
            </a>
          ))}
        </nav>
        <footer>
          <a href="../docs">API reference</a>
          <ThemeSelect />
          <div class="row">
            <span title="Signed in as">{user}</span>
            <button class="quiet end" onClick={() => signOut()}>
              Sign out
            </button>
          </div>
        </footer>
      </aside>
      <main ref={main} tabIndex={0} key={pageKey}>
        <Contained>
          <Page {...place} />
        </Contained>
      </main>
    </div>
  );
}

function Contained({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary() as [Error | undefined, () => void];
  return error ? <Problem message={`This page could not be shown: ${error.message}`} retry={retry} /> : <>{children}</>;
}
