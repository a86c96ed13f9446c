package io.kbguard.linter.load;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import java.util.List;

/**
 * How much there is to check in some objects.
 *
 * @param objects how many the rules judge
 * @param legacy whether one is in the API of KubeBlocks 0.9
 * @param defines whether one is a ComponentDefinition
 */
public record ObjectCount(int objects, boolean legacy, boolean defines) {
  public static final ObjectCount NONE = new ObjectCount(0, false, false);

  public static ObjectCount of(List<Resource> resources) {
    return new ObjectCount(
        (int) resources.stream().filter(Resource::isCheckable).count(),
        resources.stream().anyMatch(each -> each.isLegacy() && !each.isWrittenByUsers()),
        resources.stream().anyMatch(each -> each.is(ResourceKind.COMPONENT_DEFINITION)));
  }

  public ObjectCount and(ObjectCount other) {
    return new ObjectCount(
        objects + other.objects, legacy || other.legacy, defines || other.defines);
  }

  /** Joins the counts of two renderings of one chart, which hold much the same objects. */
  public ObjectCount or(ObjectCount other) {
    return new ObjectCount(
        Math.max(objects, other.objects), legacy || other.legacy, defines || other.defines);
  }

  /** The backup kinds of a 0.9 addon are still current, but checking them alone is no pass. */
  boolean isRealCheck() {
    return legacy ? defines : objects > 0;
  }
}
