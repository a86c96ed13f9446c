package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.JsonTrees;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResourceIndexTest {
  private static final Checker CHECKER = new Checker(Schemas.shipped());
  private static final Target TARGET = Target.parse("1.0");

  @Test
  void objectWrittenOverASharedIndexIsJudgedAsInAnAddonOfItsOwn() {
    int found = 0;
    for (Fixture fixture : Fixture.all()) {
      List<Resource> stored = Resource.in(fixture.documents());
      ResourceIndex catalog = new ResourceIndex(stored);
      for (Resource old : stored) {
        Resource written = new Resource(JsonTrees.toNode(JsonTrees.toJson(old.node())));
        List<Resource> after =
            Stream.concat(
                    stored.stream().filter(each -> !each.hasSameIdentity(old)), Stream.of(written))
                .toList();
        List<String> expected =
            messages(new Addon(after, TARGET, AddonScope.WHOLE, Addon.Surroundings.NONE));
        assertThat(
                messages(
                    new Addon(
                        catalog,
                        List.of(written),
                        TARGET,
                        AddonScope.WHOLE,
                        Addon.Surroundings.NONE)))
            .as(fixture.title())
            .isEqualTo(expected);
        found += expected.size();
      }
    }
    assertThat(found).isPositive();
  }

  private static List<String> messages(Addon addon) {
    return CHECKER.check(addon).stream().map(Finding::message).toList();
  }
}
