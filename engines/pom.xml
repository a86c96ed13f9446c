<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kbguard</groupId>
    <artifactId>kbguard-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>kbguard-engines</artifactId>
  <description>All that kbguard knows of each engine. The other modules find it through ServiceLoader.</description>

  <dependencies>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-rules</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-ensemble</artifactId>
    </dependency>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
