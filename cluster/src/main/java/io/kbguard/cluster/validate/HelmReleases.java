package io.kbguard.cluster.validate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/** Reads Helm's release Secrets. They hold users' values, so nothing from them is ever logged. */
public final class HelmReleases implements Releases {
  private static final int CACHED_REVISIONS = 6;
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?");
  private static final Pattern FAILURE =
      Pattern.compile("(Release|Upgrade|Rollback) \"\\S+\" failed");

  private final KubernetesClient client;
  // An install sends one request for each object, and all of them name the same record.
  private final Cache<String, HelmRevision> recent =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(CACHED_REVISIONS).build();

  public HelmReleases(KubernetesClient client) {
    this.client = client;
  }

  @Override
  public Optional<InProgress> writing(Resource resource, ReadAccess author) throws IOException {
    Node annotations = resource.node().get("metadata", "annotations");
    String name = annotations.get("meta.helm.sh/release-name").text();
    String namespace = annotations.get("meta.helm.sh/release-namespace").text();
    if (!NAME.matcher(name).matches() || !NAME.matcher(namespace).matches()) {
      return Optional.empty();
    }
    List<Secret> records = records(namespace, name, author);
    if (records.isEmpty() || !label(records.get(0), "status").startsWith("pending-")) {
      return Optional.empty();
    }
    HelmRevision pending = decode(records.get(0));
    if (!pending.holds(resource)) {
      return Optional.empty();
    }
    List<HelmRevision> earlier = new ArrayList<>();
    for (Secret record : records) {
      if (hasRun(record)) {
        earlier.add(decode(record));
        break;
      }
    }
    if (label(records.get(0), "status").equals("pending-rollback")
        && returnsToWhatRan(pending, records)) {
      earlier.add(pending);
    }
    return Optional.of(new InProgress(pending, earlier));
  }

  /**
   * A revision that failed may have been denied, so it excuses nothing. Helm can later relabel it
   * as superseded, and then only its description tells.
   */
  private boolean hasRun(Secret record) throws IOException {
    return label(record, "status").matches("deployed|superseded")
        && !FAILURE.matcher(decode(record).description()).lookingAt();
  }

  /** Helm may have pruned the record that it returns to. A rollback is then taken on trust. */
  private boolean returnsToWhatRan(HelmRevision rollback, List<Secret> records) throws IOException {
    for (Secret record : records) {
      if (rollback.description().equals("Rollback to " + label(record, "version"))) {
        return hasRun(record);
      }
    }
    return true;
  }

  /** Returns a release's records, the newest first. */
  private List<Secret> records(String namespace, String release, ReadAccess author)
      throws IOException {
    try {
      if (!author.mayReadAll(Api.SECRETS, namespace)) {
        throw new IOException("you may not read Helm's records in the namespace " + namespace);
      }
      return client
          .secrets()
          .inNamespace(namespace)
          .withLabels(Map.of("owner", "helm", "name", release))
          .list()
          .getItems()
          .stream()
          .filter(each -> label(each, "version").matches("[0-9]{1,9}"))
          .sorted(Comparator.comparing(each -> -Integer.parseInt(label(each, "version"))))
          .toList();
    } catch (KubernetesClientException e) {
      throw new IOException(
          "cannot list Helm's records in the namespace "
              + namespace
              + " ("
              + ApiFailure.brief(e)
              + ")",
          e);
    }
  }

  private static String label(Secret secret, String name) {
    return secret.getMetadata().getLabels().getOrDefault(name, "");
  }

  private synchronized HelmRevision decode(Secret secret) throws IOException {
    String key = secret.getMetadata().getUid() + "/" + secret.getMetadata().getResourceVersion();
    HelmRevision revision = recent.getIfPresent(key);
    if (revision == null) {
      try {
        revision =
            HelmRevision.decode(
                new String(
                    Base64.getDecoder().decode(secret.getData().getOrDefault("release", "")),
                    UTF_8));
      } catch (IOException | SyntaxException | JacksonException | IllegalArgumentException e) {
        // The cause may quote the record.
        throw new IOException(
            "Helm's record "
                + secret.getMetadata().getName()
                + " is unreadable ("
                + e.getClass().getSimpleName()
                + ")");
      }
      recent.put(key, revision);
    }
    return revision;
  }
}
