import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Overview } from '../views.ts';
import { hasToken, type Live, setToken, useLive } from './api.ts';
import { compact, roughly } from './format.ts';
import { Icon, type IconName } from './icons.tsx';
import { Notices, Questions } from './overlays.tsx';
import { Badge, Button, Loaded, Now } from './parts.tsx';
import { linkTo, type Params, route } from './route.ts';
import { useShared } from './shared-value.ts';
import { BatchJobs } from './views/batch-jobs.tsx';
import { FailedItems } from './views/failed-items.tsx';
import { Flows } from './views/flows.tsx';
import { isTroubled, Summary } from './views/overview.tsx';
import { State } from './views/state.tsx';

const THEME_KEY = 'hinny-theme';

interface View {
  readonly name: string;
  readonly title: string;
  readonly icon: IconName;
  readonly Content: (props: { overview: Overview; params: Params }) => VNode;
  /** How many things in it need attention. */
  alerts?(overview: Overview): number | undefined;
}

const VIEWS: readonly View[] = [
  {
    name: 'overview',
    title: 'Overview',
    icon: 'pulse',
    Content: Summary,
    alerts: ({ sources }) => sources.filter(isTroubled).length,
  },
  { name: 'flows', title: 'Flows', icon: 'flow', Content: Flows },
  { name: 'batch', title: 'Batch jobs', icon: 'layers', Content: BatchJobs },
  {
    name: 'failed',
    title: 'Failed items',
    icon: 'alert',
    Content: FailedItems,
    alerts: ({ state }) => state?.failed.total,
  },
  { name: 'state', title: 'State', icon: 'database', Content: State },
];

function Page(): VNode {
  const { view: name, params } = useShared(route);
  const live = useLive<Overview>('overview');
  const view = VIEWS.find((other) => other.name === name) ?? VIEWS[0]!;
  const app = live.data?.app ?? 'Hinny';
  useEffect(() => {
    document.title = `${view.title} · ${app}`;
    window.scrollTo(0, 0);
  }, [view, app]);

  if (live.error?.status === 401) return <SignIn />;
  return (
    <Now.Provider value={live.data?.now ?? 0}>
      <Sidebar current={view} live={live} />
      <main>
        <h1>{view.title}</h1>
        {live.error?.status === 0 && (
          <p class="banner bad" role="alert">
            The app does not answer, so what you see may be out of date. Trying again…
          </p>
        )}
        <Loaded live={live}>{(overview) => <view.Content overview={overview} params={params} />}</Loaded>
      </main>
      <Questions />
      <Notices />
    </Now.Provider>
  );
}

function Sidebar({ current, live }: { current: View; live: Live<Overview> }): VNode {
  const { data } = live;
  return (
    <aside class="sidebar">
      <div class="brand">
        <img src="icon.svg" alt="" width="32" height="32" />
        <div>
          <strong class="clipped">{data?.app}</strong>
          <span class="muted">Hinny console</span>
        </div>
      </div>
      <nav aria-label="Views">
        {VIEWS.map((view, index) => {
          const alerts = data && view.alerts?.(data);
          return (
            <a
              key={view.name}
              href={linkTo(view.name)}
              aria-current={view === current ? 'page' : undefined}
              aria-keyshortcuts={String(index + 1)}
            >
              <Icon name={view.icon} />
              <span>{view.title}</span>
              {alerts ? (
                <span class="count">{compact(alerts)}</span>
              ) : (
                <span class="key" aria-hidden="true">
                  {index + 1}
                </span>
              )}
            </a>
          );
        })}
      </nav>
      <footer>
        <div>
          <Liveness live={live} />
          {data && (
            <p class="muted">
              Up {roughly(data.now - data.loadedAt)} · {Math.round(data.memoryBytes / 2 ** 20)} MiB
            </p>
          )}
        </div>
        <Button icon="theme" label="Switch between light and dark" onPress={switchTheme} />
      </footer>
    </aside>
  );
}

function Liveness({ live: { data, error } }: { live: Live<Overview> }): VNode {
  if (error) return <Badge tone="bad">Offline</Badge>;
  if (data?.phase === 'stopping') return <Badge tone="warning">Stopping</Badge>;
  return data?.phase === 'running' ? <Badge tone="good">Live</Badge> : <Badge tone="plain">Starting</Badge>;
}

function SignIn(): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    setToken(String(new FormData(event.currentTarget as HTMLFormElement).get('token')).trim());
  };
  return (
    <form class="card stack sign-in" onSubmit={submit}>
      <img src="icon.svg" alt="" width="40" height="40" />
      <h1>Hinny console</h1>
      <label for="token">
        Enter the token that the app was given in <code>HINNY_CONSOLE_TOKEN</code>.
      </label>
      <input
        id="token"
        name="token"
        type="password"
        autocomplete="current-password"
        pattern="[ -~]+"
        required
      />
      {hasToken() && <p class="banner bad">That token was refused.</p>}
      <button type="submit" class="button primary">
        Open the console
      </button>
    </form>
  );
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem(THEME_KEY, dataset.theme);
}

function followShortcut(event: KeyboardEvent): void {
  const isTyping = event.target instanceof HTMLInputElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) {
    return;
  }
  const view = VIEWS[Number(event.key) - 1];
  const step = { j: 1, k: -1 }[event.key];
  if (view) location.hash = linkTo(view.name);
  else if (event.key === '/') document.querySelector<HTMLElement>('input[type=search]')?.focus();
  else if (step) moveFocus(step);
  else return;
  event.preventDefault();
}

function moveFocus(step: number): void {
  const stops = [...document.querySelectorAll<HTMLElement>('main [data-stop]')];
  stops[Math.max(stops.indexOf(document.activeElement as HTMLElement) + step, 0)]?.focus();
}

document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? '';
document.addEventListener('keydown', followShortcut);
render(<Page />, document.body.appendChild(document.createElement('div')));
