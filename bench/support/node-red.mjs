// Node-RED as a peer. It is no dependency: install it anywhere with `npm install node-red@4.1`,
// and set NODE_RED_HOME to that folder.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { freePort } from '../../test/support/servers/process.mjs';
import { startNode } from '../measure.mjs';

const HOME = process.env.NODE_RED_HOME;

export const hasNodeRed = HOME !== undefined;

/** Loopback only, with no editor, telemetry or downloads. Function nodes can call `global.get('cpuSeconds')()`. */
const SETTINGS = `module.exports = {
  uiHost: '127.0.0.1',
  uiPort: Number(process.env.PORT),
  httpAdminRoot: false,
  disableEditor: true,
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
  functionGlobalContext: { cpuSeconds: () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6 },
};`;

/** Node's arguments for running a flow of these nodes, each wired to the next. It listens on the port in PORT. */
export function nodeRedArgs(folder, nodes) {
  const userDir = mkdtempSync(join(folder, 'node-red-'));
  const wired = nodes.map((node, index) => ({
    id: `node${index}`,
    z: 'tab',
    wires: [index + 1 < nodes.length ? [`node${index + 1}`] : []],
    ...node,
  }));
  writeFileSync(join(userDir, 'flows.json'), JSON.stringify([{ id: 'tab', type: 'tab' }, ...wired]));
  writeFileSync(join(userDir, 'settings.js'), SETTINGS);
  return [join(HOME, 'node_modules/node-red/red.js'), '--userDir', userDir, 'flows.json'];
}

/** `logged(pattern)` resolves to the match in the next log line that has one. `stop()` resolves to the usage. */
export async function startNodeRed(folder, nodes) {
  const port = await freePort();
  const { child, usage } = startNode(nodeRedArgs(folder, nodes), {
    env: { PORT: `${port}` },
    stdout: 'pipe',
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    child,
    port,
    async logged(pattern) {
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        if (line.value.includes('[error]')) throw new Error(`Node-RED failed: ${line.value}`);
        const match = pattern.exec(line.value);
        if (match) return match;
      }
      throw new Error(`Node-RED ended without logging ${pattern}`);
    },
    stop() {
      child.kill();
      return usage;
    },
  };
}

export function functionNode(func) {
  return { type: 'function', outputs: 1, func };
}
