// The batch job of the Mule 4 scenarios. Its input is records with a number `n`.
import { BAD_EVERY } from './target.mjs';

export const BLOCK = 50;
export const GROUP = 80;
export const CONCURRENCY = 4;
/** Each line of work has a group in hand and one more is filling. A group lies across up to three blocks. */
export const IN_FLIGHT = (CONCURRENCY + 1) * 3 * BLOCK;

export const DATABASE = `<db:config name="db"><db:generic-connection url="\${url}"/></db:config>`;
export const OFTEN = '<scheduling-strategy><fixed-frequency frequency="100"/></scheduling-strategy>';

export const JOB = `
<set-variable variableName="loadedIn" value="#[\${life}]"/>
<batch:job jobName="sync" maxFailedRecords="-1" blockSize="${BLOCK}" maxConcurrency="${CONCURRENCY}">
  <batch:process-records>
    <batch:step name="check">
      <set-variable variableName="n" value="#[payload.n as Number]"/>
      <validation:is-true expression="#[(vars.n mod ${BAD_EVERY}) != 0]"/>
    </batch:step>
    <batch:step name="load">
      <set-payload value="#[output application/java ---
        {n: vars.n, instance: vars.batchJobInstanceId, loadedIn: vars.loadedIn}]"/>
      <batch:aggregator size="${GROUP}">
        <db:bulk-insert config-ref="db">
          <db:sql>INSERT INTO target (n, life, instance, loaded_in) VALUES (:n, \${life}, :instance, :loadedIn)</db:sql>
        </db:bulk-insert>
      </batch:aggregator>
    </batch:step>
    <batch:step name="reject" acceptPolicy="ONLY_FAILURES">
      <db:insert config-ref="db">
        <db:sql>INSERT INTO rejects VALUES (:n)</db:sql>
        <db:input-parameters>#[{n: payload.n as Number}]</db:input-parameters>
      </db:insert>
    </batch:step>
  </batch:process-records>
  <batch:on-complete>
    <db:insert config-ref="db">
      <db:sql>INSERT INTO results VALUES (:batchJobInstanceId, :totalRecords, :successfulRecords, :failedRecords)</db:sql>
      <db:input-parameters>#[payload]</db:input-parameters>
    </db:insert>
  </batch:on-complete>
</batch:job>`;
