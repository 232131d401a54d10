package dev.tessera.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.dense.error.NotFiniteException;
import dev.tessera.dense.error.NotSymmetricException;
import dev.tessera.error.BadInputException;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatrixMarketTest {
  private static final String COORDINATE = "%%MatrixMarket matrix coordinate real general\n";
  private static final double[][] SAMPLE = {{1000, -0.27, 0}, {0, 4, 0}};

  private static SparkSession spark;
  private final Tessera tessera = Tessera.of(spark).with("tile", "2").with("ranks", "2");
  @TempDir Path folder;

  @BeforeAll
  static void start() {
    spark = Sparks.start("local[2]");
  }

  @AfterEach
  void nothingIsLeft() {
    Sparks.assertMemoryIsFreed(tessera);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        COORDINATE + "2 3 3\n1 1 1000\n1 2 -0.27\n2 2 4\n",
        "  %%MATRIXMARKET MATRIX Coordinate REAL General \r\n%\r\n\r\n  2 3 3 % size\r\n% note\r\n 2\t2  +4.\r\n\r\n1 1 1.0D+03\r\n1 2 -.27",
        "\uFEFF" + COORDINATE + "2,3,3\r1;1;1e3\r1, 2, -27e-2\r2 2 4\r\r",
        "My matrix\n\n%MatrixMarket\u00a0matrix array double general;;\n2\u00a03\n1000\n0\n-0.27\n4\n0\n0\n"
      })
  void aFileAsPeopleSaveItReadsTheSame(String text) throws IOException {
    assertThat(read(text)).isDeepEqualTo(SAMPLE);
  }

  @Test
  void compressedFilesAreReadAndWritten() throws IOException {
    Path file = folder.resolve("a b%20[1].MTX.GZ");
    try (TiledMatrix a = TiledMatrix.of(tessera, SAMPLE)) {
      a.write(file.toString());
    }
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file));
        TiledMatrix back = TiledMatrix.read(tessera, file.toString())) {
      assertThat(in)
          .hasContent(
              "%%MatrixMarket matrix array real general\n2 3\n1000.0\n0.0\n-0.27\n4.0\n0.0\n0.0\n");
      assertThat(back.toArray()).isDeepEqualTo(SAMPLE);
    }
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 50));
    assertThatThrownBy(() -> TiledMatrix.read(tessera, file.toString()))
        .isInstanceOf(BadInputException.class);
  }

  static Stream<Arguments> kinds() {
    double[][] symmetric = {{1, 2, 0}, {2, 3, 4}, {0, 4, 5}};
    double[][] skew = {{0, -2, 0}, {2, 0, -4}, {0, 4, 0}};
    return Stream.of(
        Arguments.of(
            "coordinate real general",
            "3 3 2\n2 1 0.1\n1 2 3.0\n",
            new double[][] {{0, 3, 0}, {0.1, 0, 0}, {0, 0, 0}}),
        Arguments.of(
            "coordinate integer symmetric",
            "3 3 5\n1 1 1\n2 1 2\n2 2 3\n3 2 4\n3 3 5\n",
            symmetric),
        Arguments.of("coordinate real skew-symmetric", "3 3 2\n2 1 2.0\n3 2 4.0\n", skew),
        Arguments.of("coordinate pattern general", "1 3 1\n1 3\n", new double[][] {{0, 0, 1}}),
        Arguments.of(
            "coordinate pattern symmetric", "2 2 1\n2 1\n", new double[][] {{0, 1}, {1, 0}}),
        Arguments.of("array integer general", "2 2\n1\n3\n2\n4\n", new double[][] {{1, 2}, {3, 4}}),
        Arguments.of("array real symmetric", "3 3\n1.0\n2.0\n0.0\n3.0\n4.0\n5.0\n", symmetric),
        Arguments.of("array integer skew-symmetric", "3 3\n2\n0\n4\n", skew),
        Arguments.of("array real general", "0 0\n", new double[0][0]));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void everyKindIsReadAndWritten(String kind, String body, double[][] matrix) throws IOException {
    String text = "%%MatrixMarket matrix " + kind + "\n" + body;
    assertThat(read(text)).isDeepEqualTo(matrix);
    NumericalSuite.lazy(tessera, Plain.transpose(matrix))
        .transpose()
        .write(folder.resolve("out.mtx").toString(), kind);
    assertThat(Files.readString(folder.resolve("out.mtx"))).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fp64", "fp32"})
  void aFactorRoundTripsToTheBit(String precision) {
    Tessera on = tessera.with("precision", precision);
    String file = folder.resolve("new/folder/l.mtx").toString();
    try (Cholesky factor = TiledMatrix.positiveDefinite(on, 9, 1).cholesky()) {
      factor.lower().write(file);
      try (TiledMatrix back = TiledMatrix.read(on, file)) {
        assertThat(back.toArray()).isDeepEqualTo(factor.lower().toArray());
      }
    }
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        Arguments.of(
            COORDINATE + "2 2 3\n1 1 1\n", "line 3: expected 3 entries, but the file ends after 1"),
        Arguments.of(
            COORDINATE + "2 2 1\n1 1 1\n2 2 1\n",
            "line 4: expected the end of the file after 1 entries, but found '2 2 1'"),
        Arguments.of(
            COORDINATE + "2 2 1\n3 1 1\n", "line 3: expected a row from 1 to 2, but found '3 1 1'"),
        Arguments.of(COORDINATE + "2 2 1\n1 0 1\n", "expected a column from 1 to 2"),
        Arguments.of(COORDINATE + "2 2 1\n1;1;1,5\n", "with a point for decimals"),
        Arguments.of(COORDINATE + "2 2 1\n1 1 1.5f\n", "expected a number"),
        Arguments.of(COORDINATE + "2 2 1\n1 1 \033[2J\n", "found '1 1 ?[2J'"),
        Arguments.of(COORDINATE + "3 3 2\n3 2 1\n3 2 1\n", "line 4: entry (3, 2) is given twice"),
        Arguments.of(
            COORDINATE + "2 2\n", "line 2: expected a size line of rows, columns and entries"),
        Arguments.of(COORDINATE + "1000000000 1000000000 1\n", "needs 6.9 EiB of memory"),
        Arguments.of(COORDINATE + "1 1 1\n" + "1".repeat(3 << 20), "a line of under 1 MiB"),
        Arguments.of(
            "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n3 1 1\n1 3 1\n",
            "lists one triangle only"),
        Arguments.of("%%MatrixMarket matrix array real symmetric\n2 3\n", "a square size"),
        Arguments.of(
            "%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 1\n",
            "zero on a skew-symmetric"),
        Arguments.of(
            "%%MatrixMarket matrix coordinate complex general\n",
            "Expected real or integer or pattern, but found 'complex'"),
        Arguments.of(
            "A TITLE    KEY\n  4 1 1 2 0\nRSA     3    3    5    0\n(16I5) (16I5)\n",
            "line 3: expected Matrix Market, but found a Harwell-Boeing"),
        Arguments.of("1,2\n3,4\n", "but found '1,2'"),
        Arguments.of("", "found no text"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("faults")
  void aMalformedFileNamesItsCause(String text, String message) {
    Runnable read =
        () ->
            assertThatThrownBy(() -> read(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    assertThat(Sparks.failedTasks(spark, read)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"NaN", "-inf", "1e999"})
  void aValueThatIsNotFiniteNamesItsPlace(String value) {
    assertThatThrownBy(() -> read(COORDINATE + "2 2 1\n2 1 " + value))
        .isInstanceOf(NotFiniteException.class)
        .hasMessageContainingAll("(2, 1)", "line 3");
  }

  @Test
  void aWriteThatFailsLeavesTheEarlierFile() throws IOException {
    Path file = Files.writeString(folder.resolve("out.mtx"), "earlier");
    TiledMatrix a = NumericalSuite.lazy(tessera, new double[][] {{1, 2.5}, {3, 1e200}});
    assertThatThrownBy(() -> a.write(file.toString(), "array integer general"))
        .hasMessageContaining("entry (1, 2) is 2.5");
    assertThatThrownBy(() -> a.write(file.toString(), "array real symmetric"))
        .isInstanceOf(NotSymmetricException.class);
    assertThatThrownBy(() -> a.multiply(a).write(file.toString()))
        .isInstanceOf(NotFiniteException.class);
    assertThatThrownBy(() -> a.write(folder.toString())).hasMessageContaining("it is a folder");
    assertThatThrownBy(() -> a.write(file + "/under")).hasMessageContaining("is not a folder");
    assertThat(file).hasContent("earlier");
    assertThat(folder.toFile().list()).containsExactly("out.mtx");
  }

  @Test
  void aFileThatChangedIsNotReadAgainAsTheSameMatrix() throws IOException {
    Path file = Files.writeString(folder.resolve("a.mtx"), COORDINATE + "1 1 1\n1 1 1\n");
    TiledMatrix a = TiledMatrix.read(tessera, file.toString());
    a.close();
    Files.writeString(file, COORDINATE + "1 1 1\n1 1 22\n");
    assertThatThrownBy(a::toArray).hasMessageContaining("has changed");
  }

  @ParameterizedTest
  @CsvSource({
    "west0067,67,67,13.1216689698",
    "lp_afiro,27,51,11.1934773864",
    "full,3,3,1.65617843242",
    "full_symmetric,4,4,75.6048125006"
  })
  void publicMatricesGiveTheirNorms(String name, int rows, int cols, double norm) {
    try (TiledMatrix a =
        TiledMatrix.read(tessera.with("tile", "3"), Project.sharedMatrix(name).toString())) {
      assertThat(a.toArray()).hasDimensions(rows, cols);
      assertThat(a.frobeniusNorm()).isCloseTo(norm, within(1e-9));
      if (name.equals("full")) assertThat(a.toArray()[1][0]).isEqualTo(0.709);
    }
  }

  private double[][] read(String text) throws IOException {
    try (TiledMatrix a =
        TiledMatrix.read(tessera, Files.writeString(folder.resolve("in.mtx"), text).toString())) {
      return a.toArray();
    }
  }
}
