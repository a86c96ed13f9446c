package io.kbguard.cluster.audit;

import java.util.List;

/**
 * The result of one audit.
 *
 * @param definitions how many stored objects of addons the rules have judged
 * @param waived how many of their findings a waiver hides
 * @param components how many Components there are
 * @param ensembles how many of those run an engine that has a probe
 */
public record AuditReport(
    List<AuditItem> items, int definitions, int waived, int components, int ensembles) {
  public List<AuditItem> at(AuditItem.Level... levels) {
    List<AuditItem.Level> chosen = List.of(levels);
    return items.stream().filter(item -> chosen.contains(item.level())).toList();
  }
}
