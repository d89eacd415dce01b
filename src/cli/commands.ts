export interface Command {
  readonly summary: string;
  readonly help: string;
  load(): Promise<(args: string[]) => Promise<number>>;
}

const APP_OPTIONS = `APP is a Mule project folder, one XML file, or a packaged .jar or .zip.
  -D KEY=VALUE                 Sets a property. Environment variables count too
  --set CONFIG.ATTRIBUTE=VALUE Overrides an attribute of a named configuration or its connection
  --map-path FROM=TO           Maps a path of another machine, such as C:\\data, to one here
  --domain DIR                 Loads the shared configurations of a Mule domain
  --plugin FILE                Loads connectors of your own from a JavaScript module`;

const STATE_OPTIONS = `  --state DIR|postgres://…     Where the app keeps its state (default: APP/.hinny)
  --json                       Prints JSON`;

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
  --state DIR|postgres://…     Where marks, queues and failed items are kept (default: APP/.hinny)
  --once                       Fires every scheduler and poll once, waits for all work, and exits
  --watch                      Reloads the app, with its state, whenever one of its files is saved
  --console [HOST:]PORT        Serves the web console, /metrics, /healthz and /readyz (default HOST: 127.0.0.1)
  --console-host NAME          Another host name that the console answers to
  --log-level LEVEL            trace, debug, info, warn, error or off
  --log-format text|json

Beyond loopback, the console needs a token in HINNY_CONSOLE_TOKEN.
OTEL_EXPORTER_OTLP_ENDPOINT sends traces to an OpenTelemetry collector.

Examples:
  hinny run orders-sync -D env=prod --console 8080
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
    'test',
    {
      summary: "Run an app's MUnit suites",
      load: async () => (await import('./test.ts')).test,
      help: `Usage: hinny test APP [options]

Runs the MUnit suites in src/test/munit, each on throwaway state. What a test does not mock is really called.

${APP_OPTIONS}
  --suite PATTERN              Only the suites whose file matches this regular expression
  --test PATTERN               Only the tests whose name matches
  --tags TAG,TAG               Only the tests that have one of these tags
  --junit FILE                 Also writes the results as JUnit XML
  --coverage                   Lists the processors that no test reached
  --min-coverage PERCENT       Fails if the tests reach fewer of the app's processors
  --log-level LEVEL            Of the log that is shown for a failing test

Examples:
  hinny test orders-sync -D env=test --junit results.xml
  hinny test orders-sync --suite invoices --test 'rounds.*'`,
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

  --all                        Every instance, for show and cancel
  --job NAME                   Only this job's instances
  --discard                    With cancel: deletes the unprocessed records
  --state DIR|postgres://…     Where the app keeps its state (default: APP/.hinny)
  --json                       Prints an array of instances

Examples:
  hinny batch list orders-sync
  hinny batch resume orders-sync 3f2a9c1e`,
    },
  ],
  [
    'failed',
    {
      summary: 'See, retry or drop the items that did not get through',
      load: async () => (await import('./failed.ts')).failed,
      help: `Usage: hinny failed list|show|retry|drop APP [ID… | --all] [options]

Rows, files, messages and batch records whose flow failed are kept, content included.
"retry" queues them for the running app, or for its next run. "drop" deletes them for good.

  --flow NAME                  Only the items of this flow or batch job
  --payload                    With show and one id: prints the whole payload, and nothing else
${STATE_OPTIONS}

Examples:
  hinny failed list orders-sync
  hinny failed retry orders-sync --all --flow import-orders`,
    },
  ],
  [
    'watermark',
    {
      summary: 'See or move how far each poll has read',
      load: async () => (await import('./watermark.ts')).watermark,
      help: `Usage: hinny watermark list APP
       hinny watermark set APP NAME VALUE
       hinny watermark reset APP NAME
       hinny watermark move APP OLD_FLOW NEW_FLOW

NAME is a flow, a Mule 3 watermark variable, or a key that a scheduled flow keeps in an object store.
A running app uses the new mark from its next poll. "move" is for a renamed flow, with the app stopped.

  --store NAME                 The object store, if several have the key
${STATE_OPTIONS}

Examples:
  hinny watermark set orders-sync poll-orders 15000
  hinny watermark reset orders-sync lastAccountId`,
    },
  ],
  [
    'store',
    {
      summary: 'See or change what the persistent object stores hold',
      load: async () => (await import('./store.ts')).store,
      help: `Usage: hinny store list APP
       hinny store get|remove APP KEY
       hinny store set APP KEY VALUE

A new value takes the type of the one that it replaces.

  --store NAME                 The object store (default: the one that has the key, or else "default")
  --type MIME                  With set: stores VALUE as a document of this type
${STATE_OPTIONS}

Examples:
  hinny store list orders-sync
  hinny store set orders-sync rates '{"EUR": 1.1}' --type application/json --store Cache`,
    },
  ],
  [
    'state',
    {
      summary: "Copy an app's state between a folder and PostgreSQL",
      load: async () => (await import('./state.ts')).state,
      help: `Usage: hinny state copy FROM TO [options]

Copies marks, object stores, queues, batch jobs and failed items. FROM and TO are each a state folder or a
postgres:// URL, and FROM may be an app. The app must be stopped, and TO must be empty. FROM stays as it is.

  --app APP                    The app, if FROM is a database that holds several
  --json                       Prints JSON

Examples:
  hinny state copy orders-sync postgres://hinny@db.example.com/hinny
  hinny state copy postgres://hinny@db.example.com/hinny orders-sync/.hinny --app orders-sync`,
    },
  ],
  [
    'status',
    {
      summary: 'See whether an app is running, how far it has got, and what failed',
      load: async () => (await import('./status.ts')).status,
      help: `Usage: hinny status APP [options]

Sums up an app's state: its nodes, watermarks, batch jobs, failed items, queues and object stores.
It works whether or not the app is running, and needs none of its properties.

${STATE_OPTIONS}

Examples:
  hinny status orders-sync
  hinny status orders-sync --json`,
    },
  ],
  [
    'init',
    {
      summary: 'Create a small working project',
      load: async () => (await import('./init.ts')).init,
      help: `Usage: hinny init DIR

Creates a Mule 4 project that turns CSV files into JSON, with a sample file and an MUnit test.

Example:
  hinny init demo && hinny run demo --once`,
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
