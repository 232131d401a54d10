package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.annotation.DeveloperApi;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** What users may link against: today's list, and those of the releases. */
class PublicApiTest {
  private static final List<String> PACKAGES =
      Stream.of(
              "",
              ".error",
              ".graph",
              ".formula",
              ".table",
              ".dense",
              ".dense.error",
              ".ml",
              ".nbody",
              ".collectives",
              ".metrics",
              ".metrics.scaling")
          .map(name -> "dev.tessera" + name)
          .toList();

  private static final Set<String> OF_EVERY_OBJECT = Set.of("equals", "hashCode", "toString");

  private static final List<Class<?>> TYPES =
      ArchitectureTest.PRODUCT.stream()
          .filter(type -> PACKAGES.contains(type.getPackageName()))
          .<Class<?>>map(JavaClass::reflect)
          .filter(PublicApiTest::isReachable)
          .sorted(Comparator.comparing(Class::getName))
          .toList();

  @Test
  void theListIsCurrent() throws IOException {
    Path list = Project.ROOT.resolve("config/public-api.txt");
    List<String> current =
        TYPES.stream()
            .flatMap(
                type ->
                    Stream.concat(
                        Stream.of(type.toGenericString().replaceFirst("(non-)?sealed ", "")),
                        membersOf(type).map(member -> "  " + shorten(member, type)).sorted()))
            .toList();
    if (Boolean.getBoolean("tessera.rewrite")) Files.write(list, current);
    assertThat(current).containsExactlyElementsOf(Files.readAllLines(list));
  }

  @Test
  void nothingThatWasReleasedIsBroken() throws IOException {
    JavaSurface.of(TYPES).assertKeepsEveryRelease("java.txt");
  }

  @Test
  void noSignatureNamesAnInternalType() {
    Pattern ours = Pattern.compile("dev\\.tessera[a-z.]*\\.[A-Z][\\w$]*");
    assertThat(
            TYPES.stream()
                .flatMap(PublicApiTest::membersOf)
                .flatMap(member -> ours.matcher(member).results().map(MatchResult::group))
                .distinct())
        .isNotEmpty()
        .isSubsetOf(TYPES.stream().map(Class::getName).toList());
  }

  @Test
  void theJavadocCoversIt() {
    Path docs = Project.ROOT.resolve("cli/target/reports/apidocs");
    Assumptions.assumeFalse(Boolean.getBoolean("quick"), "-Dquick makes no Javadoc");
    assertThat(TYPES)
        .allSatisfy(
            type ->
                assertThat(
                        docs.resolve(type.getName().replace('.', '/').replace('$', '.') + ".html"))
                    .exists());
  }

  private static boolean isReachable(Class<?> type) {
    return type == null
        || (Modifier.isPublic(type.getModifiers()) && isReachable(type.getEnclosingClass()));
  }

  private static Stream<String> membersOf(Class<?> type) {
    return Stream.of(
            signatures(type.getDeclaredFields(), Field::toGenericString),
            signatures(type.getDeclaredConstructors(), Constructor::toGenericString),
            signatures(type.getDeclaredMethods(), Method::toGenericString),
            inherited(type))
        .flatMap(Function.identity());
  }

  /** What a hidden superclass declares counts as the type's own. */
  private static Stream<String> inherited(Class<?> type) {
    return ClassUtils.getAllSuperclasses(type).stream()
        .filter(parent -> !Modifier.isPublic(parent.getModifiers()))
        .flatMap(
            parent ->
                signatures(
                    parent.getDeclaredMethods(),
                    method -> method.toGenericString().replace(parent.getName() + ".", "")));
  }

  private static <M extends Member & AnnotatedElement> Stream<String> signatures(
      M[] members, Function<M, String> signature) {
    return Stream.of(members)
        .filter(member -> (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
        .filter(member -> !member.isSynthetic() && !OF_EVERY_OBJECT.contains(member.getName()))
        .filter(member -> !member.isAnnotationPresent(DeveloperApi.class))
        .map(signature);
  }

  private static String shorten(String member, Class<?> type) {
    return member
        .replace(type.getName() + ".", "")
        .replaceAll("\\b(public|synchronized) |\\b([a-z]+\\.)+(?=[A-Z])", "");
  }
}
