<?xml version="1.0" encoding="UTF-8"?>
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:batch="http://www.mulesoft.org/schema/mule/batch"
      xmlns:context="http://www.springframework.org/schema/context"
      xmlns:db="http://www.mulesoft.org/schema/mule/db"
      xmlns:dw="http://www.mulesoft.org/schema/mule/ee/dw"
      xmlns:sfdc="http://www.mulesoft.org/schema/mule/sfdc">

  <context:property-placeholder location="app.properties"/>

  <db:generic-config name="shop" url="${db.url}"/>
  <sfdc:config name="crm" url="${salesforce.url}" username="${salesforce.username}"
               password="${salesforce.password}" securityToken="${salesforce.token}"/>

  <batch:job name="customers-to-accounts" max-failed-records="-1">
    <batch:input>
      <poll>
        <fixed-frequency-scheduler frequency="30" timeUnit="SECONDS"/>
        <watermark variable="lastCustomer" default-expression="#[0]"
                   selector="MAX" selector-expression="#[payload.id]"/>
        <db:select config-ref="shop">
          <db:parameterized-query>
            SELECT id, name, town FROM customers WHERE id > #[flowVars.lastCustomer] ORDER BY id
          </db:parameterized-query>
        </db:select>
      </poll>
    </batch:input>

    <batch:process-records>
      <batch:step name="send">
        <dw:transform-message>
          <dw:set-payload><![CDATA[%dw 1.0
%output application/java
---
{
  External_Id__c: "shop-" ++ payload.id,
  Name: payload.name,
  BillingCity: payload.town
}]]></dw:set-payload>
        </dw:transform-message>
        <!-- An upsert on the customer's own id makes it safe to send a record twice. -->
        <batch:commit size="200">
          <sfdc:upsert config-ref="crm" type="Account" externalIdFieldName="External_Id__c">
            <sfdc:objects ref="#[payload]"/>
          </sfdc:upsert>
        </batch:commit>
      </batch:step>
    </batch:process-records>

    <batch:on-complete>
      <logger level="INFO" message="Sent #[payload.successfulRecords] of #[payload.totalRecords] new customers"/>
    </batch:on-complete>
  </batch:job>
</mule>
