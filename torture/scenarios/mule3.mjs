// Mule 3: a poll with a watermark, inside a job's input phase.
import { muleXml } from '../../test/support/mule-xml.mjs';
import { BLOCK, CONCURRENCY, GROUP, IN_FLIGHT } from '../mule4-job.mjs';
import { createSourceTable } from '../source-table.mjs';
import { BAD_EVERY } from '../target.mjs';

const APP = `
<db:generic-config name="db" url="\${url}"/>
<batch:job name="sync" max-failed-records="-1" block-size="${BLOCK}">
  <batch:threading-profile maxThreadsActive="${CONCURRENCY}" poolExhaustedAction="WAIT"/>
  <batch:input>
    <poll>
      <fixed-frequency-scheduler frequency="100"/>
      <watermark variable="mark" default-expression="#[0]" selector="MAX" selector-expression="#[payload.n]"/>
      <db:select config-ref="db">
        <db:parameterized-query>SELECT * FROM source WHERE n > #[flowVars.mark] ORDER BY n</db:parameterized-query>
      </db:select>
    </poll>
    <set-variable variableName="loadedIn" value="#[\${life}]"/>
  </batch:input>
  <batch:process-records>
    <batch:step name="check">
      <batch:set-record-variable variableName="n" value="#[payload.n]"/>
      <validation:is-true expression="#[payload.n % ${BAD_EVERY} != 0]"/>
    </batch:step>
    <batch:step name="load">
      <set-payload value="#[recordVars.n]"/>
      <batch:commit size="${GROUP}">
        <db:insert config-ref="db" bulkMode="true"><db:parameterized-query>
          INSERT INTO target (n, life, instance, loaded_in)
          VALUES (#[payload], \${life}, #[flowVars.batchJobInstanceId], #[flowVars.loadedIn])
        </db:parameterized-query></db:insert>
      </batch:commit>
    </batch:step>
    <batch:step name="reject" accept-policy="ONLY_FAILURES">
      <db:insert config-ref="db">
        <db:parameterized-query>INSERT INTO rejects VALUES (#[payload.n])</db:parameterized-query>
      </db:insert>
    </batch:step>
  </batch:process-records>
  <batch:on-complete>
    <db:insert config-ref="db"><db:parameterized-query>
      INSERT INTO results VALUES (#[payload.batchJobInstanceId], #[payload.totalRecords],
        #[payload.successfulRecords], #[payload.failedRecords])
    </db:parameterized-query></db:insert>
  </batch:on-complete>
</batch:job>`;

export async function setUp({ database }) {
  return {
    files: { 'src/main/app/app.xml': muleXml(APP) },
    feed: await createSourceTable(database),
    mostPerFeed: 4000,
    inFlight: IN_FLIGHT,
  };
}
