package io.kbguard.cluster.validate;

import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Resource;
import java.util.List;
import java.util.Optional;

/**
 * Words findings for a reader who may not see all that they were drawn from. Any part of a finding
 * can quote an object, so its words are shown only if the readable objects alone give them too.
 *
 * @param readable the findings that the rules give on the readable objects alone
 * @param hidden what the reader may not see, such as "the addon's ConfigMaps"
 */
public record Disclosure(Resource subject, List<Finding> readable, String hidden) {
  public Finding of(Finding finding) {
    return readable.stream()
        .filter(each -> each.rule().equals(finding.rule()))
        .filter(each -> each.subject().equals(finding.subject()))
        .filter(each -> each.message().equals(finding.message()))
        .findFirst()
        .map(each -> each.withSeverity(finding.severity()))
        .orElseGet(() -> withoutDetails(finding));
  }

  private Finding withoutDetails(Finding finding) {
    return new Finding(
        finding.rule(),
        finding.severity(),
        "the details are left out, since they come from " + hidden,
        "",
        "someone who may read those gets them from `kbguard audit`, or from `kbguard lint` on the"
            + " addon",
        List.of(),
        subject,
        List.of(),
        finding.place(),
        Optional.empty());
  }
}
