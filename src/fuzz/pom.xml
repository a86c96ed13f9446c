<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kbguard</groupId>
    <artifactId>kbguard-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kbguard-fuzz</artifactId>
  <description>Fuzz targets. They have a module of their own, as Jazzer rewrites the classes in its JVM.</description>

  <properties>
    <!-- A replay needs no instrumentation. The script "run" turns it on. -->
    <jazzer.hooks>false</jazzer.hooks>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-linter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-webhook</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-engines</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- As in the launcher, with a cap on memory that turns a runaway into a finding. -->
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8 -Xss8m -Xmx768m</argLine>
          <systemPropertyVariables>
            <jazzer.hooks>${jazzer.hooks}</jazzer.hooks>
            <!-- No name that a fuzzer makes up is looked up or dialled. -->
            <jdk.net.hosts.file>${project.basedir}/src/test/resources/hosts</jdk.net.hosts.file>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
