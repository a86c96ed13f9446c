package io.kbguard.linter.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import java.util.HexFormat;
import java.util.stream.Stream;

/** A SHA-256 hash of a sequence of texts and byte strings. Fingerprints are made of it. */
public final class Digest {
  private final Hasher sha = Hashing.sha256().newHasher();

  public Digest add(byte[] bytes) {
    sha.putBytes(Ints.toByteArray(bytes.length)).putBytes(bytes);
    return this;
  }

  public Digest add(String... texts) {
    Stream.of(texts).forEach(text -> add(text.getBytes(UTF_8)));
    return this;
  }

  public String finish() {
    return HexFormat.of().formatHex(sha.hash().asBytes(), 0, 16);
  }
}
