// node run-one.mjs WORKLOAD WAY SECONDS FILE…: runs a workload on each file, from bytes to bytes, and writes
// FILE.WAY. It prints the warm CPU milliseconds of one run on each, or with 0 seconds just runs once.
import { readFileSync, writeFileSync } from 'node:fs';
import { WORKLOADS } from './index.mjs';

const [name, way, seconds, ...files] = process.argv.slice(2);
const { script, type: mimeType, byHand } = WORKLOADS[name];

const WAYS = {
  hand: () => (bytes) => Buffer.from(byHand(bytes.toString())),
  async library() {
    const transform = (await import('../../../dist/dataweave.mjs')).compile(script);
    return async (content) => (await transform.run({ payload: { content, mimeType } })).content;
  },
  async flow() {
    const { muleXml } = await import('../../../test/support/mule-xml.mjs');
    const path = `${files[0]}.xml`;
    writeFileSync(
      path,
      muleXml(`<flow name="main">
      <ee:transform><ee:message><ee:set-payload><![CDATA[${script}]]></ee:set-payload></ee:message></ee:transform>
    </flow>`),
    );
    const app = await (await import('../../../dist/index.mjs')).loadApp(path);
    await app.start({ sources: false });
    return async (payload) => (await app.trigger('main', { payload, mimeType })).bytes;
  },
};

/** Runs in batches that double, so that reading the clock costs next to nothing. */
async function cpuMillis(transform, bytes) {
  const before = process.cpuUsage();
  for (let runs = 0; ; ) {
    for (const goal = Math.max(runs * 2, 1); runs < goal; runs++) await transform(bytes);
    const { user, system } = process.cpuUsage(before);
    if (user + system >= seconds * 1e6) return (user + system) / 1000 / runs;
  }
}

const transform = await WAYS[way]();
const times = [];
for (const file of files) {
  const bytes = readFileSync(file);
  writeFileSync(`${file}.${way}`, await transform(bytes));
  if (Number(seconds) === 0) continue;
  // The first round warms up.
  const rounds = [];
  for (let round = 0; round < 3; round++) rounds.push(await cpuMillis(transform, bytes));
  times.push(Math.min(...rounds.slice(1)));
}
console.log(JSON.stringify(times));
process.exit();
