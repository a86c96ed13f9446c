package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Node;
import io.kbguard.it.guard.Subnet;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code check} on servers that have TLS on, with their own authority and with another. */
@Tag("long")
class DatabaseTlsIT {
  private static final String HOST = Subnet.next().address(0);
  private static final Path OWN = certificate();
  private static final Path OTHER = certificate();

  private static Path certificate() {
    Path folder = Scratch.folder("certificate");
    Program.of(
            Tools.find("openssl"),
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=db")
        .with(
            "-keyout",
            "key.pem",
            "-out",
            "cert.pem",
            "-addext",
            "subjectAltName=DNS:*.demo-db-headless.test")
        .in(folder)
        .run()
        .orFail();
    Scratch.write(
        folder.resolve("both.pem"),
        Scratch.read(folder.resolve("cert.pem")) + Scratch.read(folder.resolve("key.pem")));
    return folder;
  }

  private static Result check(String engine, int port, Path files, String... more) {
    Path certificate = files.resolve("cert.pem");
    return Program.of(Tools.KBGUARD, "check", "--engine", engine, "--members", HOST + ":" + port)
        .with("--tls", certificate + "," + certificate + "," + files.resolve("key.pem"))
        .with((Object[]) more)
        .env("KBGUARD_PASSWORD", Servers.PASSWORD)
        .run();
  }

  private static void isAskedOnlyWithItsAuthority(
      String engine, int port, Node server, Program program) {
    server.start(program);
    try {
      assertThat(check(engine, port, OWN, "--wait=60s").orFail().out()).contains("serving");
      assertThat(check(engine, port, OTHER).failure()).contains("TLS handshake failed");
    } finally {
      server.kill();
    }
  }

  @Test
  void redis() {
    int port = Scratch.freePort();
    isAskedOnlyWithItsAuthority(
        "redis",
        port,
        new Node(),
        Node.program(Tools.fromCondaForge("redis-server", "redis-server"))
            .with(
                "--bind", HOST, "--port", 0, "--tls-port", port, "--requirepass", Servers.PASSWORD)
            .with(
                "--tls-cert-file",
                OWN.resolve("cert.pem"),
                "--tls-key-file",
                OWN.resolve("key.pem"))
            .with("--tls-ca-cert-file", OWN.resolve("cert.pem")));
  }

  @Test
  void mongoDb() {
    int port = Scratch.freePort();
    isAskedOnlyWithItsAuthority(
        "mongodb",
        port,
        new Node(),
        Node.program(MongoServers.program("mongod"))
            .with(
                "--bind_ip",
                HOST,
                "--port",
                port,
                "--nounixsocket",
                "--dbpath=.",
                "--tlsMode=requireTLS")
            .with(
                "--tlsCertificateKeyFile",
                OWN.resolve("both.pem"),
                "--tlsCAFile",
                OWN.resolve("cert.pem")));
  }

  @Test
  void mySql() {
    int port = Scratch.freePort();
    Node server = new Node();
    Path mysqld = Tools.fromCondaForge("mysqld", "mysql-server", "mysql-client");
    Object[] common = {
      "--no-defaults", "--user=root", "--datadir=" + server.folder.resolve("data")
    };
    Program.of(mysqld).with(common).with("--initialize-insecure").run().orFail();
    Path account =
        Scratch.write(
            server.folder.resolve("account.sql"),
            "CREATE USER root@'%%' IDENTIFIED BY '%s';\nGRANT ALL ON *.* TO root@'%%';\n"
                .formatted(Servers.PASSWORD));
    isAskedOnlyWithItsAuthority(
        "mysql",
        port,
        server,
        Node.program(mysqld)
            .with(common)
            .with("--bind-address=" + HOST, "--port=" + port, "--mysqlx=OFF", "--skip-name-resolve")
            .with(
                "--socket=" + server.folder.resolve("socket"),
                "--init-file=" + account,
                "--require-secure-transport")
            .with("--ssl-cert=" + OWN.resolve("cert.pem"), "--ssl-key=" + OWN.resolve("key.pem")));
  }
}
