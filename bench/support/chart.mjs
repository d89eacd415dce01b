// node bench/support/chart.mjs: redraws docs/images/performance.svg from the first table of docs/performance.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DOCS = join(import.meta.dirname, '../../docs');
const [WIDTH, LABEL_WIDTH, BAR_WIDTH, BAR_HEIGHT, ROW_HEIGHT, TOP] = [760, 220, 400, 16, 50, 44];

const ratioIn = (cell) => Number(/([\d.]+)x/.exec(cell)[1]);

const rows = [...readFileSync(join(DOCS, 'performance.md'), 'utf8').matchAll(/^\| ([A-F]\. .*)/gm)].map(
  ([, line]) => {
    const [workload, , hinny, , peer] = line.split('|').map((cell) => cell.trim());
    const bars = [
      { name: 'Hinny', ratio: ratioIn(hinny), colour: '#4f55d6' },
      { name: peer.split(':')[0], ratio: ratioIn(peer), colour: '#a3a7b5' },
    ];
    return { workload: workload.split(':')[0], bars };
  },
);
const longest = Math.max(...rows.flatMap(({ bars }) => bars.map(({ ratio }) => ratio)));

function drawRow({ workload, bars }, row) {
  const top = TOP + row * ROW_HEIGHT;
  const shapes = bars.map(({ name, ratio, colour }, index) => {
    const y = top + index * (BAR_HEIGHT + 2);
    const width = Math.round((ratio / longest) * BAR_WIDTH);
    return `<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="${BAR_HEIGHT}" rx="2" fill="${colour}"/>
<text x="${LABEL_WIDTH + width + 6}" y="${y + 12}">${name} ${ratio}x</text>`;
  });
  return [`<text x="16" y="${top + 21}">${workload}</text>`, ...shapes].join('\n');
}

const height = TOP + rows.length * ROW_HEIGHT;
writeFileSync(
  join(DOCS, 'images/performance.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="24" font-weight="bold">Time, as a multiple of hand-written JavaScript. Shorter is better.</text>
${rows.map(drawRow).join('\n')}
</svg>
`,
);
