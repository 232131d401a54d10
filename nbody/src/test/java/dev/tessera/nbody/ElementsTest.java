package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Orbits;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ElementsTest extends SparkSuite {
  private static final Schedule NO_STEPS = Schedule.of(1, 0);

  /** A polar orbit whose node is on the y axis, a quarter turn past its pericentre at the node. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "mass,a,e,inc,node,peri,f\n3,,,,,,\n1,2,0.5,1.5707963267948966,1.5707963267948966,0,1.5707963267948966\n",
        "Planets\nm;a (AU);ecc;i (deg);Omega (deg);omega (deg);M (deg)\n3;0;0;0;0;0;0\n1;2;0,5;90;90;0;35,190199706019357\n",
        "M,Semi-major axis,E,inc_deg,Ω [°],nu_deg\n3,,,,,\n1,2,0.5,90,90,90\n"
      })
  void elementsAsPeopleWriteThemGiveThePlace(String text) {
    assertThat(state(Gravity.of(table(text)).g(1.5).run(tessera, NO_STEPS)))
        .containsExactly(new double[] {0, 0, 0, 0, 0, 0, 3, 0, 0, 1.5, 0, -2, 1, 1}, within(1e-14));
  }

  @Test
  void elementsComeOutAsTheyWentInAndReadBack() {
    Dataset<Row> orbits =
        spark
            .range(60)
            .selectExpr(
                "id div 6 s",
                "id % 6 id",
                "if(id % 6 = 0, 2, 1e-3) mass",
                "case id % 6 when 0 then null when 5 then -2 else 1 + id end a",
                "if(id % 6 = 5, 1.5, 0.1 + id / 100) e",
                "0.1 + id / 20 inc",
                "6 - id / 11 node",
                "0.3 + id / 10 peri",
                "0.2 + id / 40 f");
    Trajectory run = Gravity.of(Bodies.of(orbits, "s")).g(4).centre().run(tessera, NO_STEPS);
    List<Row> given = orbits.collectAsList();
    List<Row> found = run.inElements().finalState().collectAsList();

    for (int row = 0; row < 60; row++) {
      for (String element : Orbits.ELEMENTS) {
        Double value = found.get(row).getAs(element);
        if (row % 6 == 0) {
          assertThat(value).isNull();
        } else {
          assertThat(value)
              .isCloseTo(given.get(row).<Number>getAs(element).doubleValue(), within(1e-11));
        }
      }
    }
    assertThat(run.first("px")).isCloseTo(0, within(1e-16));
    run.inElements().write(path("orbits.csv"));
    Bodies again = Bodies.read(tessera, path("orbits.csv"), Map.of("system", "s"));
    assertThat(state(Gravity.of(again).centre().run(tessera, NO_STEPS)))
        .containsExactly(state(run), within(1e-11));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "m,a,e,i/1,,,/0,1,0,17|line 3: inc is too large for radians",
        "m,a,e/1,,/0,1,1.2|a hyperbola a below 0",
        "m,a,e,f/1,,,/0,-1,1.2,3|asymptote",
        "m,a,e/1,1,0/1,2,0|0 bodies whose a is empty",
        "m,a,e,varpi/1,,,/0,1,0.1,2|'varpi' is not an element that is read",
        "a,e/0,0/1,0|or mass and the orbital elements"
      })
  void whatWouldMisleadIsRefused(String text, String message) {
    assertThatThrownBy(() -> Gravity.of(table(text.replace('/', '\n'))).run(tessera, NO_STEPS))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }
}
