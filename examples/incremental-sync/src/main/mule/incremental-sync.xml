<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:batch="http://www.mulesoft.org/schema/mule/batch"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:ee="http://www.mulesoft.org/schema/mule/ee/core"
      xmlns:file="http://www.mulesoft.org/schema/mule/file"
      xmlns:os="http://www.mulesoft.org/schema/mule/os">

  <configuration-properties file="config.yaml"/>

  <db:config name="Shop">
    <db:generic-connection url="${db.url}"/>
  </db:config>

  <os:object-store name="Marks"/>

  <flow name="syncOrders">
    <scheduler>
      <scheduling-strategy>
        <fixed-frequency frequency="${poll.seconds}" timeUnit="SECONDS"/>
      </scheduling-strategy>
    </scheduler>

    <os:retrieve key="lastOrderId" objectStore="Marks" target="lastId">
      <os:default-value>#[0]</os:default-value>
    </os:retrieve>

    <db:select config-ref="Shop">
      <db:sql>SELECT id, customer, quantity, price FROM orders WHERE id > :lastId ORDER BY id</db:sql>
      <db:input-parameters>#[{ lastId: vars.lastId }]</db:input-parameters>
    </db:select>

    <choice>
      <when expression="#[not isEmpty(payload)]">
        <set-variable variableName="newestId" value="#[payload[-1].id]"/>
        <flow-ref name="loadInvoices"/>
        <os:store key="lastOrderId" objectStore="Marks">
          <os:value>#[vars.newestId]</os:value>
        </os:store>
      </when>
      <otherwise>
        <logger message="No orders after #[vars.lastId]"/>
      </otherwise>
    </choice>
  </flow>

  <sub-flow name="loadInvoices">
    <batch:job jobName="invoices" maxFailedRecords="-1">
      <batch:process-records>
        <batch:step name="reshape">
          <ee:transform>
            <ee:message>
              <ee:set-payload><![CDATA[%dw 2.0
output application/java
---
{
  orderId: payload.id,
  customer: upper(trim(payload.customer)),
  total: (payload.quantity as Number) * payload.price
}]]></ee:set-payload>
            </ee:message>
          </ee:transform>
        </batch:step>

        <batch:step name="write">
          <batch:aggregator size="500">
            <db:bulk-insert config-ref="Shop" target="inserted">
              <db:sql>INSERT INTO invoices (order_id, customer, total) VALUES (:orderId, :customer, :total)</db:sql>
            </db:bulk-insert>
            <file:write path="${export.folder}/invoices.csv" mode="APPEND">
              <file:content>#[output application/csv header=false --- payload]</file:content>
            </file:write>
          </batch:aggregator>
        </batch:step>

        <batch:step name="setAside" acceptPolicy="ONLY_FAILURES">
          <logger level="WARN" message="Order #[payload.id] was set aside"/>
        </batch:step>
      </batch:process-records>

      <batch:on-complete>
        <logger message="Invoiced #[payload.successfulRecords] of #[payload.totalRecords] new orders"/>
      </batch:on-complete>
    </batch:job>
  </sub-flow>
</mule>
