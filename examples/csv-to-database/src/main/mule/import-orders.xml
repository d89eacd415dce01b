<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:batch="http://www.mulesoft.org/schema/mule/batch"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:ee="http://www.mulesoft.org/schema/mule/ee/core"
      xmlns:file="http://www.mulesoft.org/schema/mule/file">

  <configuration-properties file="config.properties"/>

  <db:config name="Orders_Database">
    <db:generic-connection url="${db.url}"/>
  </db:config>

  <flow name="import-orders">
    <file:listener directory="inbox" moveToDirectory="done">
      <scheduling-strategy>
        <fixed-frequency frequency="10" timeUnit="SECONDS"/>
      </scheduling-strategy>
      <file:matcher filenamePattern="*.csv"/>
    </file:listener>

    <db:execute-script config-ref="Orders_Database" file="schema.sql" target="schema"/>
    <set-variable variableName="file" value="#[attributes.fileName]"/>

    <batch:job jobName="orders" maxFailedRecords="1000">
      <batch:process-records>
        <batch:step name="convert">
          <ee:transform>
            <ee:message>
              <ee:set-payload resource="order.dwl"/>
            </ee:message>
          </ee:transform>
        </batch:step>

        <batch:step name="store">
          <batch:aggregator size="1000">
            <!-- After a crash the groups that were in flight run again, so a repeat must do no harm. -->
            <db:bulk-insert config-ref="Orders_Database">
              <db:sql>INSERT OR REPLACE INTO orders (id, customer, placed, total)
                      VALUES (:id, :customer, :placed, :total)</db:sql>
            </db:bulk-insert>
          </batch:aggregator>
        </batch:step>

        <batch:step name="report" acceptPolicy="ONLY_FAILURES">
          <logger level="WARN"
                  message="#['Order $(payload.id) of $(vars.file) was set aside: $(Batch::getFirstException().message)']"/>
        </batch:step>
      </batch:process-records>

      <batch:on-complete>
        <logger message="#['$(vars.file): $(payload.successfulRecords) stored, $(payload.failedRecords) set aside']"/>
      </batch:on-complete>
    </batch:job>
  </flow>
</mule>
