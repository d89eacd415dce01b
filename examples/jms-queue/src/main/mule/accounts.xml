<?xml version="1.0" encoding="UTF-8"?>
<!-- Publishes to a JMS queue and listens to it. With no broker URL, the broker is inside the app. -->
<mule xmlns="http://www.mulesoft.org/schema/mule/core"
      xmlns:jms="http://www.mulesoft.org/schema/mule/jms">

  <jms:config name="JMS_Config">
    <jms:active-mq-connection/>
  </jms:config>

  <flow name="publish-accounts">
    <scheduler>
      <scheduling-strategy>
        <fixed-frequency frequency="10" timeUnit="SECONDS"/>
      </scheduling-strategy>
    </scheduler>
    <foreach collection="#[[{id: 1, postal: '94108'}, {id: 2, postal: '10001'}]]">
      <jms:publish config-ref="JMS_Config" destination="accountsQ">
        <jms:message>
          <jms:body>#[output application/json --- payload]</jms:body>
          <jms:properties>#[{publisher: 'example'}]</jms:properties>
        </jms:message>
      </jms:publish>
    </foreach>
  </flow>

  <flow name="receive-accounts">
    <jms:listener config-ref="JMS_Config" destination="accountsQ"/>
    <logger message="#[output text/plain --- 'Account $(payload.id) in $(payload.postal), from $(attributes.properties.userProperties.publisher)']"/>
  </flow>
</mule>
