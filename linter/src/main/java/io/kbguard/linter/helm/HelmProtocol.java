package io.kbguard.linter.helm;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** The messages between {@link HelmProcess} and {@link HelmWorker}, as serialized objects. */
final class HelmProtocol {
  /** How a request, or the worker's start, has ended. */
  enum ReplyStatus {
    DONE,
    FAILED,
    TOO_LARGE
  }

  /**
   * A chart to render. The paths are absolute.
   *
   * @param values those of {@code --set}
   * @param outputBytes the most that the reply may hold
   */
  record TemplateRequest(
      String chart, List<String> valueFiles, Map<String, String> values, int outputBytes)
      implements Serializable {}

  /** What Helm has rendered, or its complaint. */
  record TemplateReply(ReplyStatus status, String text) implements Serializable {}

  private static final ObjectInputFilter MESSAGES_ONLY =
      ObjectInputFilter.Config.createFilter(
          HelmProtocol.class.getName() + "$*;java.lang.*;java.util.*;!*");

  private HelmProtocol() {}

  static void send(Serializable message, OutputStream to) throws IOException {
    ObjectOutputStream out = new ObjectOutputStream(to);
    out.writeObject(message);
    out.flush();
  }

  static <T> T receive(Class<T> type, InputStream from) throws IOException {
    ObjectInputStream in = new ObjectInputStream(from);
    in.setObjectInputFilter(MESSAGES_ONLY);
    try {
      return type.cast(in.readObject());
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
