package dev.tessera.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tessera.Tessera;
import dev.tessera.TesseraPlugin;
import dev.tessera.metrics.Metrics;
import dev.tessera.testing.Project;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "support",
                      "task-runtime",
                      "spark-gpu-tasks",
                      "dense-la",
                      "nbody",
                      "collectives",
                      "scalability-metrics",
                      "advisor",
                      "connect",
                      "cli")
                  .map(module -> Project.ROOT.resolve(module + "/target/classes"))
                  .toList());

  /** Each may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "error",
          "random",
          "text",
          "html",
          "graph",
          "blas",
          "memory",
          "plan",
          "checkpoint",
          "schedule",
          "simulation",
          "runtime",
          "cuda",
          "settings",
          "spark",
          "lazy",
          "formula",
          "table",
          "dense",
          "ml",
          "collectives",
          "nbody",
          "metrics",
          "advisor",
          "connect",
          "submit",
          "cli");

  @Test
  void dependenciesPointTowardsTheGraph() {
    for (int i = 0; i < LAYERS.size() - 1; i++) {
      String[] later =
          LAYERS.stream()
              .skip(i + 1)
              .map(layer -> "dev.tessera." + layer + "..")
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage("dev.tessera." + LAYERS.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(PRODUCT);
    }
  }

  /** The entry points are exempt: they were released beside the types that they return. */
  @Test
  void packagesFormNoCycle() {
    slices()
        .matching("dev.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(
            belongToAnyOf(Tessera.class, TesseraPlugin.class, Metrics.class), alwaysTrue())
        .check(PRODUCT);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            PRODUCT.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void theRuntimeKernelsAndAlgorithmsKnowNoSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.tessera",
            "dev.tessera.spark..",
            "dev.tessera.settings",
            "dev.tessera.lazy",
            "dev.tessera.formula",
            "dev.tessera.table..",
            "dev.tessera.dense",
            "dev.tessera.dense.frame..",
            "dev.tessera.dense.io",
            "dev.tessera.ml",
            "dev.tessera.nbody",
            "dev.tessera.nbody.io",
            "dev.tessera.collectives",
            "dev.tessera.collectives.python",
            "dev.tessera.collectives.sort",
            "dev.tessera.metrics..",
            "dev.tessera.advisor",
            "dev.tessera.connect",
            "dev.tessera.submit",
            "dev.tessera.cli")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark..", "org.apache.hadoop..", "scala..", "dev.tessera.spark..")
        .check(PRODUCT);
  }

  @Test
  void onlyOnePackageUsesJcuda() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tessera.cuda")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jcuda..")
        .check(PRODUCT);
  }

  @Test
  void onlyInternalsPackagesUseSparksInsidesAndScalasCollections() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "dev.tessera.spark.internals",
            "dev.tessera.table.internals",
            "dev.tessera.connect",
            "dev.tessera.dense.frame.internals",
            "dev.tessera.metrics.internals")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                "org.apache.spark.rpc..",
                "org.apache.spark.sql.catalyst..",
                "org.apache.spark.network.client..",
                "org.apache.spark.network.server..",
                "scala.collection.."))
        .orShould()
        .dependOnClassesThat()
        .haveSimpleNameStartingWith("BlockManager")
        .check(PRODUCT);
  }
}
