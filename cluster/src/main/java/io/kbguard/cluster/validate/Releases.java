package io.kbguard.cluster.validate;

import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.rules.model.Resource;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Helm's records of what it is installing. */
public interface Releases {
  /**
   * A Helm operation that is under way.
   *
   * @param earlier revisions that have run before: the last one, and the one rolled back to
   */
  record InProgress(HelmRevision pending, List<HelmRevision> earlier) {}

  /**
   * Returns the operation that is writing an object, if Helm is writing it now. Its record is
   * consulted only for an author who may read it, since anyone can name a release.
   */
  Optional<InProgress> writing(Resource resource, ReadAccess author) throws IOException;
}
