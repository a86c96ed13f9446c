<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.kbguard</groupId>
    <artifactId>kbguard-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kbguard-dist</artifactId>
  <description>The command as a folder and as an archive.</description>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.kbguard</groupId>
      <artifactId>kbguard-cli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <configuration>
          <descriptors>
            <descriptor>assembly.xml</descriptor>
          </descriptors>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
        </configuration>
        <executions>
          <!-- The launcher stops at "package", which spares it the compression. -->
          <execution>
            <id>folder</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>home</finalName>
              <formats>
                <format>dir</format>
              </formats>
            </configuration>
          </execution>
          <execution>
            <id>archive</id>
            <phase>verify</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>kbguard-${project.version}</finalName>
              <formats>
                <format>tar.gz</format>
              </formats>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The image takes its Java and its system libraries from the machine that builds it. -->
    <profile>
      <id>image</id>
      <activation>
        <os>
          <name>linux</name>
        </os>
      </activation>
      <modules>
        <module>image</module>
      </modules>
    </profile>
  </profiles>
</project>
