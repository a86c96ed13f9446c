package io.kbguard.webhook;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.util.FastByteArrayOutputStream;

/**
 * As much of a review's body as has arrived. Its bytes count against its path's memory until it is
 * closed. WebFlux's own limit is for a single body, and drops what it had read when that is passed.
 */
final class ReviewBody implements AutoCloseable {
  /** The API server stores objects of up to 3 MiB, and an update carries two. */
  static final int MAX_BYTES = 8 << 20;

  private final Semaphore freeBytes;
  private FastByteArrayOutputStream content = new FastByteArrayOutputStream();
  private int counted;
  private int values = 1;
  private boolean closed;

  ReviewBody(Semaphore freeBytes) {
    this.freeBytes = freeBytes;
  }

  /**
   * Takes the next part. One that passes a limit is kept too, since it may hold the first fields.
   */
  synchronized void append(DataBuffer buffer) {
    try (InputStream in = buffer.asInputStream(true)) {
      if (closed) {
        return;
      }
      byte[] part = in.readAllBytes();
      content.write(part);
      if (content.size() > MAX_BYTES) {
        throw NotReviewedException.tooLarge();
      }
      if (!freeBytes.tryAcquire(part.length)) {
        throw NotReviewedException.overloaded();
      }
      counted += part.length;
      for (byte each : part) {
        values += each == ',' || each == '{' || each == '[' ? 1 : 0;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized InputStream open() {
    return content.getInputStream();
  }

  synchronized int size() {
    return content.size();
  }

  /** Returns how many JSON values it holds at most. */
  synchronized int values() {
    return values;
  }

  /** Drops the bytes, since a withdrawn review may still stand in a queue and refer to this. */
  @Override
  public synchronized void close() {
    closed = true;
    content = new FastByteArrayOutputStream();
    freeBytes.release(counted);
    counted = 0;
  }
}
