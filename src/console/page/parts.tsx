import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Excerpt, Health, WatermarkReport } from '../views.ts';
import type { Live } from './api.ts';
import { asText, counted, relative } from './format.ts';
import { Icon, type IconName } from './icons.tsx';

export type Tone = 'good' | 'busy' | 'warning' | 'bad' | 'plain';

/** The app's time, since the browser's clock may be wrong. */
export const Now = createContext(0);

const HEALTH: Record<Health, [text: string, tone: Tone]> = {
  waiting: ['Healthy', 'good'],
  listening: ['Listening', 'good'],
  running: ['Running', 'busy'],
  paused: ['Paused', 'plain'],
  standby: ['On standby', 'plain'],
  stalled: ['Stalled', 'warning'],
  failing: ['Failing', 'bad'],
};

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function HealthBadge({ health }: { health: Health }): VNode {
  const [text, tone] = HEALTH[health];
  return <Badge tone={tone}>{text}</Badge>;
}

export function Time({ at }: { at: number | string | undefined }): VNode {
  const now = useContext(Now);
  if (at === undefined) return <span class="muted">–</span>;
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toISOString()}>
      {relative(typeof at === 'string' ? Math.min(date.getTime(), now) : at, now)}
    </time>
  );
}

interface ButtonProps {
  icon?: IconName;
  kind?: 'primary' | 'danger';
  /** For those who hear the page, where the text alone does not say what it acts on. */
  label?: string;
  disabled?: boolean;
  onPress(): unknown;
  children?: ComponentChildren;
}

/** It takes no second press until the first is done. It keeps the focus meanwhile, which `disabled` would lose. */
export function Button({ icon, kind, label, disabled, onPress, children }: ButtonProps): VNode {
  const [isBusy, setBusy] = useState(false);
  const press = async (): Promise<void> => {
    if (isBusy || disabled) return;
    setBusy(true);
    await onPress();
    setBusy(false);
  };
  return (
    <button
      type="button"
      class={`button ${kind ?? ''}`}
      aria-label={label}
      aria-disabled={isBusy || disabled}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Card(props: {
  title: ComponentChildren;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card">
      <header>
        <h2>{props.title}</h2>
        <div class="row">{props.aside}</div>
      </header>
      {props.children}
    </section>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** A table that becomes a list of labelled cells on a narrow screen. A heading with no text is for actions. */
export function Table<Item>(props: {
  items: readonly Item[];
  keyOf(item: Item): string;
  columns: readonly [heading: string, cell: (item: Item) => ComponentChildren, style?: string][];
}): VNode {
  return (
    <table>
      <thead>
        <tr>
          {props.columns.map(([heading, , style]) => (
            <th key={heading} class={style}>
              {heading || <span class="unseen">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.items.map((item) => (
          <tr key={props.keyOf(item)}>
            {props.columns.map(([heading, cell, style]) => (
              <td key={heading} class={style} data-label={heading}>
                {cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Loaded<T>({
  live,
  children,
}: {
  live: Live<T>;
  children(data: T): ComponentChildren;
}): VNode {
  // With no answer at all, the banner of the whole page says so.
  const problem = live.error?.status ? <p class="banner warning">{live.error.message}</p> : undefined;
  if (live.data === undefined) return problem ?? <p class="loading">Loading…</p>;
  return (
    <>
      {problem}
      {children(live.data)}
    </>
  );
}

export function MarkValue({ mark }: { mark: WatermarkReport }): VNode {
  if (mark.value === null) {
    return <span class="muted">Ledger of {counted(mark.ledgerEntries ?? 0, 'entry', 'entries')}</span>;
  }
  return (
    <code class="clipped" title={asText(mark.value)}>
      {asText(mark.value)}
    </code>
  );
}

export function SourceLines({ excerpt: { location, lines } }: { excerpt: Excerpt }): VNode {
  const indent = Math.min(...lines.filter(({ text }) => text).map(({ text }) => text.search(/\S/)));
  return (
    <figure class="source">
      <figcaption>
        {location.file}:{location.line}
      </figcaption>
      {lines.map(({ number, text }) => (
        <div key={number} class={number === location.line ? 'line marked' : 'line'}>
          <span>{number}</span>
          <code>{text.slice(indent)}</code>
        </div>
      ))}
    </figure>
  );
}

export function Data({
  title,
  value,
  aside,
}: {
  title: string;
  value: unknown;
  aside?: ComponentChildren;
}): VNode {
  return (
    <figure class="source">
      <figcaption class="spread">
        {title}
        {aside}
      </figcaption>
      <pre>{asText(value, 2)}</pre>
    </figure>
  );
}
