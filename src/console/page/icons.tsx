import type { VNode } from 'preact';

const RING = 'M21 12a9 9 0 1 1-18 0a9 9 0 1 1 18 0';

const PATHS = {
  pulse: 'M3 12h4l3-7l4 14l3-7h4',
  flow: 'M3 4h7v6H3zM14 14h7v6h-7zM6.5 10v7H14',
  layers: 'M12 3l9 5l-9 5l-9-5zM3 12.5l9 5l9-5M3 16.5l9 5l9-5',
  alert: 'M12 4l9 16H3zM12 10v4M12 17v.1',
  database: 'M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0',
  play: 'M8 5l11 7l-11 7z',
  pause: 'M9 5v14M15 5v14',
  retry: 'M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 3.5v5h-5',
  bin: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  close: 'M6 6l12 12M18 6L6 18',
  check: `${RING}M8 12.5l3 3l5-6`,
  clock: `${RING}M12 7v5l3 2`,
  globe: `${RING}M3 12h18M12 3c5 5 5 13 0 18c-5-5-5-13 0-18`,
  theme: `${RING}M12 3v18M12 8h8M12 12h9M12 16h8`,
  file: 'M6 3h8l5 5v13H6zM14 3v5h5',
  message: 'M3 6h18v12H3zM3 7l9 6l9-6',
  cloud: 'M7 18a4 4 0 0 1-.5-8a6 6 0 0 1 11.5 1a3.5 3.5 0 0 1 0 7z',
  transform: 'M4 8h15l-4-4M20 16H5l4 4',
  branch: 'M3 12h6l5-6h7M9 12l5 6h7',
  text: 'M5 7h14M5 12h14M5 17h8',
  code: 'M9 7l-5 5l5 5M15 7l5 5l-5 5',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

const FAMILIES: readonly [elements: RegExp, icon: IconName][] = [
  [/^(db|jdbc|os|objectstore)[:-]/, 'database'],
  [/^https?:/, 'globe'],
  [/^(file|s?ftps?):/, 'file'],
  [/^(vm|jms|amqps?|email|smtps?):/, 'message'],
  [/^(salesforce|sfdc):/, 'cloud'],
  [/^batch:/, 'layers'],
  [/^(scheduler|poll|quartz:)/, 'clock'],
  [/^validation:|filter/, 'check'],
  [/transform|^set-payload/, 'transform'],
  [/^(choice|scatter-gather|first-successful|round-robin|all|async)$/, 'branch'],
  [/foreach|until-successful|splitter/, 'retry'],
  [/error|exception|^try$/, 'alert'],
  [/flow/, 'flow'],
  [/^logger$/, 'text'],
];

export function ElementIcon({ element }: { element: string }): VNode {
  const name = FAMILIES.find(([elements]) => elements.test(element))?.[1] ?? 'code';
  return (
    <span class={`glyph glyph-${name}`}>
      <Icon name={name} />
    </span>
  );
}
