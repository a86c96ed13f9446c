package io.kbguard.it.databases;

import com.google.common.util.concurrent.Futures;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka nodes with the same roles. A broker's client port wants a login. */
final class KafkaServers extends Servers {
  private static final String SETTINGS =
      """
      node.id=%d
      process.roles=%s
      listeners=%s
      controller.quorum.voters=%s
      controller.listener.names=CONTROLLER
      inter.broker.listener.name=INTERNAL
      listener.security.protocol.map=CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:SASL_PLAINTEXT
      sasl.enabled.mechanisms=PLAIN
      listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_admin="%s";
      log.dirs=data
      log.cleaner.enable=false
      log.index.size.max.bytes=4096
      replica.lag.time.max.ms=5000
      """;

  private final String roles;
  private final KafkaServers controllers;
  private final int internalPort = Scratch.freePort();
  private final int controllerPort;
  private Admin admin;
  private KafkaProducer<byte[], byte[]> producer;

  /** Makes nodes that are controllers, and with {@code broker,controller} brokers too. */
  KafkaServers(String roles) {
    super(3);
    this.roles = roles;
    controllers = this;
    controllerPort = isBroker() ? Scratch.freePort() : port;
  }

  /** Makes brokers, whose ids begin at 100 as the addon's do. */
  KafkaServers(int size, KafkaServers controllers) {
    super(size);
    roles = "broker";
    this.controllers = controllers;
    controllerPort = 0;
  }

  private boolean isBroker() {
    return roles.contains("broker");
  }

  @Override
  String engine() {
    return "kafka";
  }

  @Override
  Optional<String> user() {
    return Optional.of("admin").filter(user -> isBroker());
  }

  @Override
  Definition definition() {
    return new Definition(
        "kafka-" + port,
        isBroker() ? "kafka-client" : "kafka-ctrlr",
        port,
        Set.of(Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE),
        "kafka",
        List.of());
  }

  @Override
  void start(int ordinal) {
    String host = subnet.address(ordinal);
    List<String> listeners = new ArrayList<>();
    if (isBroker()) {
      listeners.addAll(
          List.of("CLIENT://" + host + ":" + port, "INTERNAL://" + host + ":" + internalPort));
    }
    if (controllerPort > 0) {
      listeners.add("CONTROLLER://" + host + ":" + controllerPort);
    }
    String voters =
        controllers
            .ordinals()
            .mapToObj(
                each ->
                    each
                        + "@"
                        + controllers.subnet.address(each)
                        + ":"
                        + controllers.controllerPort)
            .collect(Collectors.joining(","));
    Path file =
        Scratch.write(
            node(ordinal).folder.resolve("server.properties"),
            SETTINGS.formatted(
                (controllerPort > 0 ? 0 : 100) + ordinal,
                roles,
                String.join(",", listeners),
                voters,
                PASSWORD));
    node(ordinal).start(java().with(KafkaProcess.class.getName(), file));
  }

  static Program java() {
    return Node.java(Path.of("/etc/hosts"), "768m", System.getProperty("java.class.path"));
  }

  String internalAddress(int ordinal) {
    return subnet.address(ordinal) + ":" + internalPort;
  }

  private Map<String, Object> clientSettings() {
    return Map.of(
        "bootstrap.servers", ordinals().mapToObj(this::internalAddress).toList(),
        "request.timeout.ms", 4000,
        "delivery.timeout.ms", 8000,
        "max.block.ms", 8000);
  }

  @Override
  void form() {
    ordinals().forEach(this::start);
    if (isBroker()) {
      admin = Admin.create(clientSettings());
      producer =
          new KafkaProducer<>(
              clientSettings(), new ByteArraySerializer(), new ByteArraySerializer());
      await(0, () -> admin.describeCluster().nodes().get().size() == size);
      create(
          new NewTopic("writes", 3, (short) size)
              .configs(Map.of("min.insync.replicas", String.valueOf(size - 1))));
      await(0, this::write);
    }
  }

  Admin admin() {
    return admin;
  }

  void create(String topic, int partitions, int replicas) {
    create(new NewTopic(topic, partitions, (short) replicas));
  }

  void create(NewTopic topic) {
    Futures.getUnchecked(admin.createTopics(List.of(topic)).all());
    await(0, () -> !inSync(topic.name()).isEmpty());
  }

  /** Returns the ids of the brokers that are in sync for the first partition of a topic. */
  List<Integer> inSync(String topic) {
    return Futures.getUnchecked(admin.describeTopics(List.of(topic)).allTopicNames())
        .get(topic)
        .partitions()
        .get(0)
        .isr()
        .stream()
        .map(broker -> broker.id())
        .toList();
  }

  void configure(ConfigResource.Type type, Object name, String key, String value) {
    AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    Futures.getUnchecked(
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(type, name.toString()), List.of(change)))
            .all());
  }

  void send(String topic, int bytes) {
    Futures.getUnchecked(producer.send(new ProducerRecord<>(topic, new byte[bytes])));
  }

  @Override
  boolean write() {
    send("writes", 10);
    return true;
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
      producer.close(Duration.ZERO);
    }
    super.close();
  }
}
