/** The parts of a workbook other than its sheets. */
import { escapeXml, SPECIAL_IN_ATTRIBUTE } from '../xml/escape.ts';
import type { TimeKind } from './cells.ts';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

export const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const MAIN_NAMESPACE: string = `${SCHEMAS}/spreadsheetml/2006/main`;

/** The position of each kind's style in `cellXfs`. */
export const TIME_STYLES: Readonly<Record<TimeKind, number>> = { date: 1, dateTime: 2, time: 3 };

const STYLES = `<styleSheet xmlns="${MAIN_NAMESPACE}">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders>
<cellStyleXfs count="1"><xf numFmtId="0"/></cellStyleXfs>
<cellXfs count="4">${[0, 164, 165, 21].map((id) => `<xf numFmtId="${id}" xfId="0" applyNumberFormat="1"/>`).join('')}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

export function sheetPath(index: number): string {
  return `xl/worksheets/sheet${index + 1}.xml`;
}

/** XML by path. */
export function packageParts(sheetNames: readonly string[]): Record<string, string> {
  const paths = sheetNames.map((_, index) => sheetPath(index));
  const override = (path: string, kind: string): string =>
    `<Override PartName="/${path}" ContentType="${TYPE}.${kind}+xml"/>`;
  const sheets = sheetNames.map(
    (name, index) =>
      `<sheet name="${escapeXml(name, SPECIAL_IN_ATTRIBUTE)}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  return {
    '[Content_Types].xml': [
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      override('xl/workbook.xml', 'sheet.main'),
      override('xl/styles.xml', 'styles'),
      ...paths.map((path) => override(path, 'worksheet')),
      '</Types>',
    ].join(''),
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
    'xl/_rels/workbook.xml.rels': relationships([
      ...paths.map((path) => ['worksheet', path.slice('xl/'.length)]),
      ['styles', 'styles.xml'],
    ]),
    'xl/workbook.xml': `<workbook xmlns="${MAIN_NAMESPACE}" xmlns:r="${RELATIONS}"><sheets>${sheets.join('')}</sheets></workbook>`,
    'xl/styles.xml': STYLES,
  };
}

function relationships(links: readonly string[][]): string {
  const items = links.map(
    ([kind, target], index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`;
}
