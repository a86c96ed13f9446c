package io.kbguard.it.databases;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.bson.Document;

/** A MongoDB replica set that wants a login. */
final class MongoServers extends Servers {
  private final List<String> flags;
  private final Map<Integer, MongoClient> clients = new ConcurrentHashMap<>();
  private final Path key = keyFile();

  MongoServers(int size, String... flags) {
    super(size);
    this.flags = List.of(flags);
  }

  static Path keyFile() {
    Path file = Scratch.write(Scratch.folder("key").resolve("key"), "sharedkeyofthetests");
    Program.of("chmod", "600", file).run().orFail();
    return file;
  }

  static Path program(String name) {
    return Tools.fromCondaForge(name, "mongodb");
  }

  @Override
  String engine() {
    return "mongodb";
  }

  @Override
  Optional<String> user() {
    return Optional.of("root");
  }

  @Override
  Definition definition() {
    return new Definition("mongodb-" + port, "mongodb", port, Set.of(), "mongo", List.of());
  }

  String setName() {
    return "set" + port;
  }

  @Override
  void start(int ordinal) {
    node(ordinal)
        .start(
            Node.program(program("mongod"))
                .with(
                    "--bind_ip",
                    subnet.address(ordinal),
                    "--port",
                    port,
                    "--nounixsocket",
                    "--dbpath=.")
                .with(
                    "--replSet",
                    setName(),
                    "--keyFile",
                    key,
                    "--wiredTigerCacheSizeGB=0.25",
                    "--oplogSize=50")
                .with(
                    "--setParameter=enableTestCommands=1",
                    "--setParameter=shutdownTimeoutMillisForSignaledShutdown=500")
                .with(flags.toArray()));
  }

  @Override
  void form() {
    ordinals().forEach(this::start);
    ordinals()
        .forEach(each -> await(each, () -> node(each).log().contains("Waiting for connections")));
    List<Document> members =
        ordinals()
            .mapToObj(each -> new Document("_id", each).append("host", address(each)))
            .toList();
    try (MongoClient local = connect("", address(0))) {
      MongoDatabase admin = local.getDatabase("admin");
      admin.runCommand(
          new Document(
              "replSetInitiate",
              new Document("_id", setName())
                  .append("members", members.subList(0, 1))
                  .append(
                      "settings",
                      Document.parse(
                          "{electionTimeoutMillis: 5000, heartbeatIntervalMillis: 500}"))));
      await(0, () -> admin.runCommand(new Document("hello", 1)).getBoolean("isWritablePrimary"));
      admin.runCommand(
          Document.parse(
              "{createUser: 'root', pwd: '%s', roles: ['root', '__system']}".formatted(PASSWORD)));
    }
    members.stream().skip(1).forEach(each -> reconfigure(list -> list.add(each)));
    ordinals()
        .skip(1)
        .forEach(each -> await(each, () -> admin(each, "{hello: 1}").getBoolean("secondary")));
  }

  static MongoClient connect(String login, String address) {
    return MongoClients.create(
        "mongodb://%s%s/?directConnection=true&timeoutMS=10000".formatted(login, address));
  }

  MongoClient client(int ordinal) {
    return clients.computeIfAbsent(
        ordinal, each -> connect("root:" + PASSWORD + "@", address(each)));
  }

  Document admin(int ordinal, String command) {
    return client(ordinal).getDatabase("admin").runCommand(Document.parse(command));
  }

  /** Changes the list of members, as soon as the set has settled from the last change. */
  void reconfigure(Consumer<List<Document>> change) {
    int primary = primary().orElseThrow();
    await(
        primary,
        () -> {
          Document config = admin(primary, "{replSetGetConfig: 1}").get("config", Document.class);
          List<Document> members = new ArrayList<>(config.getList("members", Document.class));
          change.accept(members);
          config.append("members", members).append("version", config.getInteger("version") + 1);
          client(primary).getDatabase("admin").runCommand(new Document("replSetReconfig", config));
          return true;
        });
  }

  /** Keeps a secondary from applying the primary's writes, as a backup's lock does. */
  void stall(int ordinal, boolean stalled) {
    admin(ordinal, stalled ? "{fsync: 1, lock: true}" : "{fsyncUnlock: 1}");
  }

  void insert(int ordinal, WriteConcern concern) {
    client(ordinal)
        .getDatabase("shop")
        .getCollection("writes")
        .withWriteConcern(concern)
        .insertOne(new Document());
  }

  @Override
  OptionalInt primary() {
    return find(each -> admin(each, "{hello: 1}").getBoolean("isWritablePrimary"));
  }

  @Override
  boolean write() {
    insert(primary().orElseThrow(), WriteConcern.MAJORITY);
    return true;
  }

  @Override
  public void close() {
    clients.values().forEach(MongoClient::close);
    super.close();
  }
}
