<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss} %level %logger{0}: %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <!-- The tests' clients lose their servers on purpose. -->
  <logger name="org.apache.zookeeper" level="OFF"/>
  <logger name="io.kbguard.it" level="INFO"/>
  <logger name="org.apache.kafka" level="ERROR"/>
  <logger name="redis.clients" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="err"/>
  </root>
</configuration>
