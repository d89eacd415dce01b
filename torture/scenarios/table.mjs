// A scheduler reads the rows past a watermark. The app stores the mark before it loads the job.
import { muleXml } from '../../test/support/mule-xml.mjs';
import { DATABASE, IN_FLIGHT, JOB, OFTEN } from '../mule4-job.mjs';
import { createSourceTable } from '../source-table.mjs';

const APP = `${DATABASE}
<flow name="table">
  <scheduler>${OFTEN}</scheduler>
  <os:retrieve key="mark" target="mark"><os:default-value>#[0]</os:default-value></os:retrieve>
  <db:select config-ref="db">
    <db:sql>SELECT * FROM source WHERE n > :mark ORDER BY n</db:sql>
    <db:input-parameters>#[{mark: vars.mark}]</db:input-parameters>
  </db:select>
  <choice><when expression="#[!isEmpty(payload)]">
    <os:store key="mark"><os:value>#[max(payload.n)]</os:value></os:store>
    ${JOB}
  </when></choice>
</flow>`;

export async function setUp({ database }) {
  return {
    files: { 'src/main/mule/app.xml': muleXml(APP) },
    feed: await createSourceTable(database),
    mostPerFeed: 4000,
    inFlight: IN_FLIGHT,
  };
}
