package io.kbguard.engines.etcd;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.Verdict;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.Optional;

/**
 * The upgrade that a promoted learner does not survive. etcd 3.5.1 to 3.5.19 records a promotion
 * only in its v2 store, which 3.6 no longer reads: https://github.com/etcd-io/etcd/issues/19557
 */
public final class LearnerUpgrade {
  private static final String FORGETS = "v?3\\.5\\.([1-9]|1[0-9])([-+].*)?";
  private static final String FROM_3_6 = "v?3\\.([6-9]|[1-9][0-9])(\\..*)?";

  private LearnerUpgrade() {}

  /**
   * Refuses to take a cluster from one version to another, if that would undo a promotion.
   *
   * @param clusterId in hexadecimal, as the member IDs are, or empty if the cluster did not answer
   */
  public static Verdict judge(
      String from, String to, Optional<String> clusterId, Collection<String> memberIds) {
    if (!from.matches(FORGETS)
        || !to.matches(FROM_3_6)
        || clusterId.filter(id -> hasOnlyFounders(id, memberIds)).isPresent()) {
      return Verdict.SAFE;
    }
    return Verdict.deny(
        DenialReason.UNSAFE_UPGRADE,
        "etcd %s does not save a learner's promotion, so under %s each member that the join step added would be a learner again, or fail to start (etcd-io/etcd#19557)"
            .formatted(from, to),
        "Upgrade to 3.5.20 or a later 3.5 release first, which repairs that; add the release to the"
            + " ComponentVersion if the addon has none");
  }

  /** A cluster's ID is a digest of its founders' IDs, and a founder never was a learner. */
  private static boolean hasOnlyFounders(String clusterId, Collection<String> memberIds) {
    ByteBuffer ids = ByteBuffer.allocate(Long.BYTES * memberIds.size());
    try {
      memberIds.stream()
          .map(id -> Long.parseUnsignedLong(id, 16))
          .sorted(Long::compareUnsigned)
          .forEach(ids::putLong);
      byte[] digest = MessageDigest.getInstance("SHA-1").digest(ids.array());
      return ByteBuffer.wrap(digest).getLong() == Long.parseUnsignedLong(clusterId, 16);
    } catch (NumberFormatException e) {
      return false;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
