package io.kbguard.engines.mongodb;

import com.mongodb.client.model.Accumulators;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Projections;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.ShardData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.bson.Document;
import org.bson.conversions.Bson;

/** What the config servers know of the shards: their hosts, their chunks and their databases. */
record ShardCatalog(List<Document> shards, List<Document> chunks, List<Document> databases) {
  /** Returns nothing from a config server that is not the primary. */
  static Optional<ShardCatalog> read(MongoConnection server)
      throws IOException, InterruptedException {
    if (!server.command("isMaster").getBoolean("ismaster", false)) {
      return Optional.empty();
    }
    Document jumbo = new Document("$cond", List.of("$jumbo", 1, 0));
    return Optional.of(
        new ShardCatalog(
            aggregate(
                server, "shards", Aggregates.project(Projections.include("host", "draining"))),
            aggregate(
                server,
                "chunks",
                Aggregates.group(
                    "$shard", Accumulators.sum("count", 1), Accumulators.sum("jumbo", jumbo))),
            aggregate(
                server, "databases", Aggregates.group("$primary", Accumulators.sum("count", 1)))));
  }

  private static List<Document> aggregate(MongoConnection server, String collection, Bson stage)
      throws IOException, InterruptedException {
    List<Bson> pipeline = List.of(stage, Aggregates.limit(MemberEntry.MOST * 4));
    return server.read(
        client ->
            client
                .getDatabase("config")
                .getCollection(collection)
                .aggregate(pipeline)
                .into(new ArrayList<>()));
  }

  /** Returns what the shard holds whose hosts pass a test. One that is not listed holds nothing. */
  ShardData dataOf(Predicate<String> hosts) {
    Map<Boolean, List<Document>> own =
        shards.stream()
            .collect(Collectors.partitioningBy(each -> hosts.test(each.get("host", ""))));
    Set<Object> ids =
        own.getOrDefault(true, List.of()).stream()
            .map(each -> each.get("_id"))
            .collect(Collectors.toSet());
    long jumbo = sum(chunks, ids, "jumbo");
    long held = sum(chunks, ids, "count");
    return new ShardData(
        held > 0 ? "chunk" : "database",
        held > 0 ? held : sum(databases, ids, "count"),
        own.getOrDefault(false, List.of()).stream()
            .filter(each -> !each.getBoolean("draining", false))
            .count(),
        Optional.of("it has " + Explanations.count(jumbo, "jumbo chunk") + ", which cannot move")
            .filter(phrase -> jumbo > 0));
  }

  private static long sum(List<Document> groups, Set<Object> ids, String field) {
    return groups.stream()
        .filter(each -> ids.contains(each.get("_id")))
        .mapToLong(each -> each.get(field, Number.class).longValue())
        .sum();
  }
}
