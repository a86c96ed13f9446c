package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.qjournal.server.JournalNode;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.ha.BootstrapStandby;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.util.ToolRunner;

/**
 * The main class of every HDFS process. A NameNode or a JournalNode needs a JVM to itself, for its
 * JMX beans. The DataNodes share one, which also acts as the client and takes orders on a port.
 */
public final class HdfsProcess {
  private final Configuration settings = new HdfsConfiguration();
  private final Map<String, DataNode> dataNodes = new HashMap<>();

  private HdfsProcess() {}

  /** Takes the kind of process, and a properties file with its settings. */
  public static void main(String[] arguments) throws Exception {
    // Formatting registers metrics that the NameNode then registers again, as each DataNode does.
    DefaultMetricsSystem.setMiniClusterMode(true);
    HdfsProcess process = new HdfsProcess();
    Properties file = new Properties();
    try (Reader reader = new FileReader(arguments[1], UTF_8)) {
      file.load(reader);
    }
    file.stringPropertyNames().forEach(key -> process.settings.set(key, file.getProperty(key)));
    process.run(arguments[0]);
  }

  private void run(String kind) throws Exception {
    switch (kind) {
      case "journal" -> ToolRunner.run(settings, new JournalNode(), new String[0]);
      case "active" -> {
        NameNode.format(new Configuration(settings));
        NameNode nameNode = NameNode.createNameNode(new String[0], settings);
        nameNode
            .getRpcServer()
            .transitionToActive(
                new HAServiceProtocol.StateChangeRequestInfo(
                    HAServiceProtocol.RequestSource.REQUEST_BY_USER));
        System.out.println("ready");
        nameNode.join();
      }
      case "standby" -> {
        BootstrapStandby.run(new String[] {"-force"}, new Configuration(settings));
        NameNode.createNameNode(new String[0], settings).join();
      }
      case "namenode" -> {
        NameNode.format(new Configuration(settings));
        NameNode.createNameNode(new String[0], settings).join();
      }
      case "datanode" -> {
        DataNode.createDataNode(new String[0], settings);
        Thread.currentThread().join();
      }
      default -> takeOrders();
    }
  }

  private void takeOrders() throws Exception {
    try (ServerSocket server = new ServerSocket()) {
      server.bind(settings.getSocketAddr("test.orders", "", 0));
      while (true) {
        try (Socket caller = server.accept()) {
          String order =
              new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8)).readLine();
          if (order == null) {
            continue;
          }
          String reply;
          try {
            reply = "done " + obey(order.split(" "));
          } catch (Exception e) {
            reply = e.toString();
          }
          caller.getOutputStream().write(reply.getBytes(UTF_8));
        }
      }
    }
  }

  private String obey(String[] words) throws Exception {
    DistributedFileSystem files = (DistributedFileSystem) FileSystem.get(settings);
    switch (words[0]) {
      case "start" -> dataNodes.put(words[1], startDataNode(words[1], words[2], words[3]));
      case "stop" -> dataNodes.remove(words[1]).shutdown();
      case "write" -> {
        try (OutputStream out = files.create(new Path(words[1]), Short.parseShort(words[2]))) {
          out.write(new byte[4096]);
        }
      }
      case "spoil" -> {
        LocatedBlock block = files.getClient().getLocatedBlocks(words[1], 0).get(0);
        files.getClient().reportBadBlocks(new LocatedBlock[] {block});
      }
      case "locate" -> {
        return String.join(
            ",", files.getFileBlockLocations(new Path(words[1]), 0, 1)[0].getHosts());
      }
      case "exclude" -> {
        Files.writeString(
            Paths.get(settings.get("dfs.hosts.exclude")),
            words[1] + "\n",
            StandardOpenOption.APPEND);
        files.refreshNodes();
      }
      case "delete" -> files.delete(new Path(words[1]), false);
      case "mkdir" -> files.mkdirs(new Path(words[1]));
      case "report" -> {
        return Arrays.stream(files.getDataNodeStats())
            .map(node -> node.getHostName() + "=" + node.getAdminState())
            .collect(Collectors.joining(","));
      }
      default -> {
        if (new DFSAdmin(settings).run(words) != 0) {
          throw new IOException("dfsadmin failed");
        }
      }
    }
    return "";
  }

  private DataNode startDataNode(String host, String port, String volume) throws IOException {
    Configuration own = new Configuration(settings);
    own.set("dfs.datanode.hostname", host);
    own.set("dfs.datanode.data.dir", new File(host, volume).getAbsolutePath());
    own.set("dfs.datanode.address", "127.0.0.1:" + port);
    own.set("dfs.datanode.http.address", "127.0.0.1:0");
    own.set("dfs.datanode.ipc.address", "127.0.0.1:0");
    return DataNode.createDataNode(new String[0], own);
  }
}
