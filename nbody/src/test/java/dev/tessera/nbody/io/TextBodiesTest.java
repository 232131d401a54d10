package dev.tessera.nbody.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.testing.Project;
import dev.tessera.text.TextOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the cases, / ends a line. A body is shown as its id and its x. */
class TextBodiesTest {
  private final List<String> leftOut = new ArrayList<>();

  @Test
  void aNameMayStartWithAHash() throws IOException {
    assertThat(shown(everyday("name-with-hash", Map.of())))
        .isEqualTo("Sun=0.5 Inner planet=10.5 #3=-20.5");
  }

  @Test
  void aNameInAnotherEncodingIsReadOnceThatIsGiven() throws IOException {
    assertThatThrownBy(() -> everyday("windows-1252", Map.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("line 4", "UTF-8", "windows-1252");
    assertThat(shown(everyday("windows-1252", Map.of("encoding", "windows-1252"))))
        .isEqualTo("Sun=0.5 Inner planet=10.5 Cérès=-20.5");
  }

  @Test
  void ofSeveralSnapshotsTheLastIsTakenWithOrWithoutIds() throws IOException {
    assertThat(shown(everyday("three-snapshots", Map.of())))
        .isEqualTo(
            "Sun=0.5002000041994518 Inner planet=10.500980977416775 Outer=-20.501495567245055");
    assertThat(leftOut).contains("6 of 9 rows, as earlier frames");
    String text = Files.readString(Project.sharedData("everyday/bodies-three-snapshots.csv"));
    assertThat(shown(read(text.replaceAll("(?m)^([^,]*,[^,]*,)[^,]*,", "$1"), Map.of())))
        .isEqualTo("0=0.5002000041994518 1=10.500980977416775 2=-20.501495567245055");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          name,m,x,y,z/a,1,1,0,0/b,2,2,0,0/Total,3,3,0,0           | a=1.0 b=2.0
          name,m,x,y,z/a,1,1,0,0/b,2,2,0,0/TOTAL:,3,,,             | a=1.0 b=2.0
          kind,id,m,x,y,z/star,7,1,1,0,0/star,8,2,2,0,0/Sum,,3,,,  | 7=1.0 8=2.0
          id,name,m,x,y,z/1,a,1,1,0,0/2,b,2,2,0,0/11,Total,3,3,0,0 | 1=1.0 2=2.0
          id,time,timestep,x,y,z/7,1,.5,1,0,0/8,1,.5,2,0,0/7,2,.1,3,0,0/8,2,.1,4,0,0 | 7=3.0 8=4.0
          step,time,x,y,z/0,0,1,0,0/1,-1,2,0,0                     | 0=2.0
          x,y,z,T (K)/1,0,0,300/2,0,0,5000                         | 0=1.0 1=2.0
          id,x,y,z,T/1,1,0,0,3/2,2,0,0,3/3,3,0,0,5/4,4,0,0,5       | 1=1.0 2=2.0 3=3.0 4=4.0
          name,x,y,z/a,1,0,0/b,2,0,0/Grand total,3,0,0             | a=1.0 b=2.0
          name,m,x,y,z/a,1,1,0,0/b,2,2,0,0/c,3,3,0,0               | a=1.0 b=2.0 c=3.0
          name,x,y,z,radius/a,1,0,0,NaN/b,2,0,0,1                   | a=1.0 b=2.0
          name,x,y,z/a,1,0,0/# b,2,0,0/"#c",3,0,0                  | a=1.0 #c=3.0
          id,x,y,z/1,1,0,0/#2,2,0,0/3,3,0,0                        | 1=1.0 3=3.0
          name x y z/a 1 0 0/#2 2 0 0 # far                        | a=1.0 #2=2.0
          "x" "y" "z"/"a" 1 0 0/"b" 2 0 0                          | a=1.0 b=2.0
          """)
  void eachBodyIsReadOnceAndNothingElse(String text, String bodies) throws IOException {
    assertThat(shown(read(text, Map.of()))).isEqualTo(bodies);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          name,m,x,y,z/a,1,1,0,0/b,2,2,0,0/Total,9,3,0,0     | line 4: the row 'Total' may sum up
          name,m,x,y,z/a,1,1,0,0/b,2,2,0,0/,3,3,0,0          | line 4: the row '' may sum up
          name,m,x,y,z/a,1,1,0,0/b,3,2,0,0/Mean,2,1.5,0,0    | line 4: the row 'Mean' may sum up
          id,m,x,y,z,kind/1,1,1,0,0,a/2,9,3,0,0,Total        | line 3: the row 'Total' may sum up
          id,t,timestep,x,y,z/7,1,5,1,0,0/8,1,5,2,0,0/7,2,1,3,0,0/8,2,1,4,0,0 | 'timestep' varies
          id,timestep,x,y,z/7,.5,1,0,0/8,.5,2,0,0/7,.1,3,0,0/8,.1,4,0,0       | 'timestep' varies
          name,x,y,z/a,1,0,0/#b,2,0,0                        | line 3: '#b' may name a row
          name,x,y,z/a,NA,NA,NA/b,2,0,0                      | line 2: column 2 ('x') holds 'NA'
          name,x,y,z/a,,,/b,2,0,0                            | line 2: column 2 ('x') is empty
          """)
  void whatMayOrMayNotBeABodyIsRefused(String text, String message) {
    assertThatThrownBy(() -> read(text, Map.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theCallerSaysWhichColumnHasTheIds() throws IOException {
    assertThat(shown(read("star,x,y,z/Vega,1,0,0", Map.of()))).isEqualTo("0=1.0");
    assertThat(leftOut).containsExactly("the header (line 1)", "column 1 ('star')");
    assertThat(shown(read("star,x,y,z/Vega,1,0,0", Map.of("labels", "1")))).isEqualTo("Vega=1.0");
    assertThat(shown(read("Vega,1,0,0", Map.of("labels", "1")))).isEqualTo("Vega=1.0");
    assertThat(shown(read("id,x,y,z/5,1,0,0", Map.of("labels", "0")))).isEqualTo("0=1.0");
    assertThatThrownBy(() -> read("x,y,z/1,0,0", Map.of("labels", "1")))
        .hasMessageContaining("holds no labels");
  }

  private BodyTable everyday(String name, Map<String, String> options) throws IOException {
    return read(
        Files.newInputStream(Project.sharedData("everyday/bodies-" + name + ".csv")), options);
  }

  private BodyTable read(String text, Map<String, String> options) throws IOException {
    return read(
        new ByteArrayInputStream(text.replace('/', '\n').getBytes(StandardCharsets.UTF_8)),
        options);
  }

  private BodyTable read(InputStream in, Map<String, String> options) throws IOException {
    return TextBodies.read(
        "b.csv", in, TextOptions.of(options), null, left -> leftOut.addAll(left.parts()));
  }

  private static String shown(BodyTable table) {
    Frame frame = table.frame();
    return IntStream.range(0, frame.bodies())
        .mapToObj(body -> table.ids().get(body) + "=" + frame.get(body, 0))
        .collect(Collectors.joining(" "));
  }
}
