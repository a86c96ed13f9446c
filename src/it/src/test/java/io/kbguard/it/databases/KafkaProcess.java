package io.kbguard.it.databases;

import kafka.Kafka;
import kafka.tools.StorageTool;

/** Formats a Kafka node's folder, unless that has been done, and runs the node. */
public final class KafkaProcess {
  private KafkaProcess() {}

  public static void main(String[] arguments) {
    StorageTool.execute(
        new String[] {
          "format", "--ignore-formatted", "-t", "a2JndWFyZC10ZXN0cy0wMQ", "-c", arguments[0]
        },
        System.out);
    Kafka.main(arguments);
  }
}
