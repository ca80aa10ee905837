<!-- The jars that the tests run exported queries on. lucene_jars.py fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>termweave</groupId><artifactId>local-lucene</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.lucene</groupId><artifactId>lucene-queryparser</artifactId><version>9.12.1</version></dependency>
  </dependencies>
</project>
