export interface Command {
  readonly summary: string;
  readonly help: string;
  load(): Promise<(args: string[]) => Promise<number>>;
}

const APP_OPTIONS = `APP is a Mule project folder, one XML file, or a packaged .jar or .zip.
  -D KEY=VALUE                 Sets a property. Environment variables count too
  --set CONFIG.ATTRIBUTE=VALUE Overrides an attribute of a named configuration or its connection
  --map-path FROM=TO           Maps a path of another machine, such as C:\\data, to one here
  --domain DIR                 Loads the shared configurations of a Mule domain`;

/** Each command's code is loaded only when it is used. */
export const COMMANDS: ReadonlyMap<string, Command> = new Map<string, Command>([
  [
    'run',
    {
      summary: 'Run an app',
      load: async () => (await import('./run.ts')).run,
      help: `Usage: hinny run APP [options]

Runs an app until it is stopped. SIGTERM or Ctrl+C lets the work in flight finish.

${APP_OPTIONS}
  --state DIR                  Where marks, queues and failed items are kept (default: APP/.hinny)
  --once                       Fires every scheduler and poll once, waits for all work, and exits
  --log-level LEVEL            trace, debug, info, warn, error or off
  --log-format text|json

Examples:
  hinny run orders-sync -D env=prod
  hinny run orders-sync --once --set Database_Config.host=localhost`,
    },
  ],
  [
    'check',
    {
      summary: 'Find what would keep an app, or a folder of apps, from running',
      load: async () => (await import('./check.ts')).check,
      help: `Usage: hinny check APP [options]

Loads and compiles everything, and connects to nothing. Given a folder of many apps, it prints a table.

${APP_OPTIONS}
  --json                       Prints {ok, diagnostics}

Examples:
  hinny check orders-sync
  hinny check ~/AnypointStudio/workspace`,
    },
  ],
  [
    'dw',
    {
      summary: 'Run one DataWeave script',
      load: async () => (await import('./dw.ts')).dw,
      help: `Usage: hinny dw [SCRIPT | -f FILE] [options]

Runs one DataWeave script. Standard input is the payload, as JSON unless a type is given.

  -f, --file FILE              Reads the script from a file. Modules are found beside it
  -i, --input [NAME=]FILE      An input, whose type comes from its extension. The default name is payload
  -t, --type [NAME=]TYPE       An input's type and reader options, such as 'csv;separator=|'
  -o, --output FILE            Writes the result there, not to standard output

Examples:
  hinny dw 'output json --- payload map $.id' -i orders.csv
  hinny dw -f join.dwl -i orders=orders.xml -i rates=rates.json -o out.csv`,
    },
  ],
  [
    'batch',
    {
      summary: 'List, inspect, resume or cancel the instances of batch jobs',
      load: async () => (await import('./batch.ts')).batch,
      help: `Usage: hinny batch list|show|resume|cancel APP [INSTANCE…] [options]

Works whether or not the app is running. INSTANCE is an instance's id, or the start of one.

  list      Every instance that is remembered, oldest first
  show      The counts of each step. Without INSTANCE, those of the newest instance
  resume    Queues a stopped instance for the running app, or its next run. Without INSTANCE, all of them
  cancel    Stops an instance, and keeps its unprocessed records for resume

  --job NAME                   Only this job's instances
  --discard                    With cancel: deletes the unprocessed records
  --state DIR                  Where the app keeps its state (default: APP/.hinny)
  --json                       Prints an array of instances

Examples:
  hinny batch list orders-sync
  hinny batch resume orders-sync 3f2a9c1e`,
    },
  ],
]);

export function overview(): string {
  const lines = [...COMMANDS].map(([name, { summary }]) => `  ${name.padEnd(11)}${summary}`);
  return `Hinny runs Mule 3 and Mule 4 data-sync apps.

Usage: hinny COMMAND [arguments]

${lines.join('\n')}

"hinny COMMAND --help" shows a command's options, with examples.`;
}
