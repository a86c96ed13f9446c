package io.kbguard.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.kbguard.rules.engine.EngineDescriptor;
import io.kbguard.rules.engine.EngineVocabulary;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.RandomAccessFile;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.kbguard");

  @Test
  void modulesDependInOneDirection() {
    layeredArchitecture()
        .consideringOnlyDependenciesInAnyPackage("io.kbguard..")
        .ensureAllClassesAreContainedInArchitecture()
        .layer("rules")
        .definedBy("io.kbguard.rules..")
        .layer("engines")
        .definedBy("io.kbguard.engines..")
        .layer("ensemble")
        .definedBy("io.kbguard.ensemble..")
        .layer("linter")
        .definedBy("io.kbguard.linter..")
        .layer("cluster")
        .definedBy("io.kbguard.cluster..")
        .layer("webhook")
        .definedBy("io.kbguard.webhook..")
        .layer("cli")
        .definedBy("io.kbguard.cli..")
        .whereLayer("cli")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("engines")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("webhook")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("linter")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("cluster")
        .mayOnlyBeAccessedByLayers("engines", "webhook", "cli")
        // The webhook sees the types of rules and ensemble that cluster's interface names.
        .whereLayer("ensemble")
        .mayOnlyBeAccessedByLayers("engines", "cluster", "webhook", "cli")
        .whereLayer("rules")
        .mayOnlyBeAccessedByLayers("engines", "linter", "cluster", "webhook", "cli")
        .check(CLASSES);
  }

  @Test
  void noEngineRefersToAnother() {
    slices().matching("io.kbguard.engines.(*)..").should().notDependOnEachOther().check(CLASSES);
  }

  /** {@code lint} loads these for every engine, and must load no client with them. */
  @Test
  void whatTheRulesKnowOfAnEngineNeedsNoLibrary() {
    classes()
        .that()
        .implement(EngineDescriptor.class)
        .or()
        .implement(EngineVocabulary.class)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("java..", "io.kbguard.rules..")
        .check(CLASSES);
  }

  @Test
  void onlyTheWebhookUsesSpring() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.kbguard.webhook..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework..")
        .check(CLASSES);
  }

  @Test
  void rulesAndLinterHaveNoKubernetesClient() {
    noClasses()
        .that()
        .resideInAnyPackage("io.kbguard.rules..", "io.kbguard.linter..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.fabric8..")
        .check(CLASSES);
  }

  @Test
  void rulesTouchNoFileNetworkOrProcess() {
    noClasses()
        .that()
        .resideInAPackage("io.kbguard.rules..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.nio.file..", "java.nio.channels..", "java.net..", "javax.net..")
                .or(
                    belongToAnyOf(
                        File.class,
                        FileInputStream.class,
                        FileOutputStream.class,
                        FileReader.class,
                        FileWriter.class,
                        RandomAccessFile.class,
                        ProcessBuilder.class,
                        Process.class)))
        .check(CLASSES);
  }
}
