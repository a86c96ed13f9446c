package io.kbguard.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.ManifestInjector;
import io.kbguard.cluster.validate.Validation;
import io.kbguard.fuzz.Seeds;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** From the bytes of a request, through injection and every rule, to the bytes of its answer. */
class ReviewFuzzTest {
  private static final String REVIEW =
      """
      {"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"u",\
      "operation":"UPDATE","kind":{"kind":"K"},"name":"n","userInfo":{"username":"u"},\
      "dryRun":false,"options":{"fieldManager":"helm"},"object":%s,"oldObject":%s}}\
      """;
  private static final List<Resource> SAMPLES =
      Seeds.addons().flatMap(ReviewFuzzTest::objects).toList();
  private static final Checker CHECKER = new Checker(Schemas.shipped());
  private static final ManifestInjector INJECTION =
      new ManifestInjector(new InjectionSettings("kbguard", List.of(".*"), true));
  private static final Validation VALIDATION =
      new Validation(
          new Cluster(),
          (object, author) -> Optional.empty(),
          new Settings(
              Optional.empty(), Optional.empty(), new RuleModes(Map.of("all", Mode.ENFORCE))),
          UnaryOperator.identity());
  private static final Webhook WEBHOOK =
      new Webhook("validate", ReviewFuzzTest::judge, Optional::empty);

  static Stream<byte[]> seeds() {
    return SAMPLES.stream()
        .filter(
            object ->
                object.is(ResourceKind.COMPONENT_DEFINITION)
                    || object.is(ResourceKind.COMPONENT_VERSION))
        .map(object -> JsonTrees.toJson(object.node()))
        .map(
            json ->
                REVIEW
                    .formatted(json, "{\"kind\":" + json.get("kind") + ",\"spec\":{}}")
                    .getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyBodyIsJudgedOrRefusedWithAReason(byte[] body) {
    AdmissionReviews.readHead(new ByteArrayInputStream(body))
        .ifPresent(head -> assertThat(head.uid()).isNotEmpty());
    try {
      AdmissionRequest request = AdmissionReviews.read(new ByteArrayInputStream(body));
      JsonNode response = AdmissionReviews.write(request, WEBHOOK.review(request)).path("response");
      assertThat(response.path("uid").asString()).isNotEmpty();
      assertThat(response.path("auditAnnotations").path("not-checked").asString("")).isEmpty();
      assertThat(response.path("allowed").asBoolean()).isNotEqualTo(response.has("status"));
    } catch (NotReviewedException refusal) {
      assertThat(refusal).hasMessageStartingWith("not an AdmissionReview: ");
    }
  }

  private static AdmissionResponse judge(AdmissionRequest request) {
    INJECTION.inject(
        List.of(new Resource(JsonTrees.toNode(request.object()))), (object, refusal) -> {});
    return VALIDATION.review(request);
  }

  private static Stream<Resource> objects(String manifest) {
    try {
      return Resource.in(Documents.read(manifest)).stream();
    } catch (SyntaxException e) {
      throw new AssertionError(e);
    }
  }

  /** Holds some of the samples, so that references find something. */
  private static final class Cluster implements StoredAddons {
    private final List<Resource> definitions =
        SAMPLES.stream().filter(each -> KINDS.stream().anyMatch(each::is)).limit(20).toList();

    @Override
    public List<Resource> definitions() {
      return definitions;
    }

    @Override
    public Optional<Resource> configMap(String namespace, String name) {
      return SAMPLES.stream()
          .filter(each -> each.is(ResourceKind.CONFIG_MAP) && each.name().equals(name))
          .findFirst();
    }

    @Override
    public Checker checker() {
      return CHECKER;
    }

    @Override
    public Optional<Target> target() {
      return Optional.empty();
    }
  }
}
