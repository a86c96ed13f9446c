package io.kbguard.engines.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GtidPositionTest {
  private static long behind(String replica, String primary) {
    return GtidPosition.parse(replica).behind(GtidPosition.parse(primary));
  }

  @Test
  void countsWhatIsMissingFromEachOrigin() {
    assertThat(behind("aa-bb:1-5,\ncc-dd:1-9", "aa-bb:1-3:5-8,\ncc-dd:1-9,ee-ff:1")).isEqualTo(4);
    assertThat(behind("aa-bb:1-5:1000001-1000002", "aa-bb:1-6:1000001-1000002")).isEqualTo(1);
    assertThat(behind("aa-bb:1-9", "aa-bb:1-9:nightly:1-2")).isEqualTo(2);
    assertThat(behind("aa-bb:1-9", "aa-bb:1-4")).isZero();
    assertThat(behind("", "")).isZero();
  }

  @Test
  void mariaDbCountsByDomainWhoeverWroteLast() {
    assertThat(behind("0-1-40,7-1-3", "0-2-42,7-1-3")).isEqualTo(2);
  }
}
