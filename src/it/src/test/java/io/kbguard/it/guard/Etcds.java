package io.kbguard.it.guard;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real etcd members. Like the addon's, they accept a change that costs them their quorum. */
final class Etcds extends Voters {
  private static final int PEER_PORT = Scratch.freePort();

  private Optional<Path> certificates = Optional.empty();

  private final List<String> flags = new ArrayList<>();
  private String namePrefix = "";

  Etcds(Integer... founders) {
    super(founders);
  }

  /** Gives the members names from which nobody can tell their pods. */
  Etcds namedUnlikeTheirPods() {
    namePrefix = "member-of-";
    return this;
  }

  Etcds with(String flag) {
    flags.add(flag);
    return this;
  }

  /**
   * Makes clients use TLS, with one certificate for all. As KubeBlocks' own, it names no address.
   */
  Path useTls() {
    Path folder = Scratch.folder("certificates");
    Program.of(Tools.find("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes")
        .with("-keyout", "key.pem", "-out", "cert.pem", "-subj", "/CN=peer")
        .with("-addext", "subjectAltName=DNS:*.demo-db-headless.test")
        .in(folder)
        .run()
        .orFail();
    certificates = Optional.of(folder);
    return folder;
  }

  @Override
  String engine() {
    return "etcd";
  }

  @Override
  void start(int ordinal) {
    start(ordinal, founders, "new");
  }

  /** Starts the spare as the founder of a cluster of four, which the others know nothing of. */
  void addStray() {
    start(SPARE, withSpare(), "new");
    node(SPARE).awaitUntil(() -> node(SPARE).log().contains("cluster ID mismatch"));
  }

  @Override
  void addNonVoter() {
    int leader = leader();
    node(leader)
        .awaitUntil(
            () ->
                idOf(SPARE).isPresent()
                    || ctl(
                            leader,
                            "member",
                            "add",
                            name(SPARE),
                            "--learner",
                            "--peer-urls",
                            peerUrl(SPARE))
                        .succeeded());
    start(SPARE, withSpare(), "existing");
    node(SPARE).awaitUntil(() -> ctl(SPARE, "endpoint", "status").succeeded());
  }

  /** Takes the spare out of the member list again. */
  void removeNonVoter() {
    discard(SPARE);
    ctl(leader(), "member", "remove", idOf(SPARE).orElseThrow()).orFail();
  }

  private List<Integer> withSpare() {
    return Stream.concat(founders.stream(), Stream.of(SPARE)).toList();
  }

  private void start(int ordinal, List<Integer> members, String state) {
    String list =
        members.stream()
            .map(each -> namePrefix + name(each) + "=" + peerUrl(each))
            .collect(Collectors.joining(","));
    String other = System.getProperty("kbguard.etcd", "");
    Program etcd =
        Node.program(other.isEmpty() ? Tools.find("etcd") : Path.of(other))
            .with(flags.toArray())
            .with(
                "--name",
                namePrefix + name(ordinal),
                "--data-dir=data",
                "--strict-reconfig-check=false")
            .with("--listen-peer-urls", peerUrl(ordinal))
            .with("--initial-advertise-peer-urls", peerUrl(ordinal))
            .with("--listen-client-urls", url(ordinal), "--advertise-client-urls", url(ordinal))
            .with("--initial-cluster", list, "--initial-cluster-state", state)
            .with("--pre-vote", "--bcrypt-cost=4");
    certificates.ifPresent(
        folder ->
            etcd.with("--client-cert-auth", "--trusted-ca-file", folder.resolve("cert.pem"))
                .with("--cert-file", folder.resolve("cert.pem"))
                .with("--key-file", folder.resolve("key.pem")));
    node(ordinal).start(etcd);
  }

  @Override
  boolean leads(int ordinal) {
    // The columns differ between versions, but the first that is true or false says this.
    String status = ctl(ordinal, "endpoint", "status").out();
    return status.replaceFirst("(?s).*?, (true|false),.*", "$1").equals("true");
  }

  @Override
  boolean takesWrite(int ordinal) {
    return ctl(ordinal, "put", "key", "value").succeeded();
  }

  @Override
  String removal(int ordinal) {
    return "etcdctl member remove " + idOf(ordinal).orElseThrow();
  }

  private Optional<String> idOf(int ordinal) {
    return ctl(leader(), "member", "list")
        .out()
        .lines()
        .filter(line -> line.contains(peerUrl(ordinal)))
        .map(line -> line.split(",")[0])
        .findFirst();
  }

  Result ctl(int ordinal, Object... arguments) {
    Program etcdctl =
        Program.of(Tools.find("etcdctl"), "--command-timeout=3s", "--endpoints", url(ordinal));
    certificates.ifPresent(
        folder ->
            etcdctl
                .with("--insecure-skip-tls-verify", "--cert", folder.resolve("cert.pem"))
                .with("--key", folder.resolve("key.pem")));
    return etcdctl.with(arguments).run();
  }

  private String url(int ordinal) {
    return (certificates.isPresent() ? "https://" : "http://") + endpoint(ordinal);
  }

  private String peerUrl(int ordinal) {
    return "http://" + subnet.address(ordinal) + ":" + PEER_PORT;
  }
}
