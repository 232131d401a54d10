package dev.tessera.html;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class HtmlTest {
  private static final String MARKUP = "\"'><script>alert(1)</script>{}&amp;";

  private static Document parse(Html html) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader("<div>" + html.markup() + "</div>")));
  }

  @Test
  void textStaysText() throws Exception {
    List<String> names = List.of(MARKUP);
    Document page =
        parse(
            Html.section(
                MARKUP,
                Html.notes(names),
                Html.tiles(Map.of(MARKUP, MARKUP)),
                new DisplayTable(MARKUP).row(MARKUP).toHtml(),
                new HeatMap(MARKUP, MARKUP, names, names, List.of(List.of(1.0)), 1).toHtml(),
                new Chart(MARKUP, ChartAxis.linear(MARKUP), ChartAxis.log(MARKUP))
                    .line(MARKUP, List.of(new Point(1, 2).labelled(MARKUP)))
                    .toHtml()));
    assertThat(page.getElementsByTagName("script").getLength()).isZero();
    assertThat(page.getElementsByTagName("td").item(0).getTextContent()).isEqualTo(MARKUP);
    assertThat(((Element) page.getElementsByTagName("svg").item(0)).getAttribute("aria-label"))
        .isEqualTo(MARKUP);
    assertThat(Page.of(MARKUP)).doesNotContain("<script");
  }

  @Test
  void aTerminalTableIsAlignedAndObeysNoEscape() {
    assertThat(
            new DisplayTable("name", "time")
                .row("a\u001b[2J", 1.23456)
                .row("b", Double.NaN)
                .toText()
                .lines())
        .containsExactly("name    time", "a [2J  1.235", "b          -");
  }

  @ParameterizedTest
  @CsvSource({
    "0,0",
    "1234567.8,1234568",
    "0.012345,0.01235",
    "1e-7,1e-7",
    "-2.5e12,-2.5e12",
    "1e10,1e10",
    "100,100"
  })
  void numbersAreShort(double value, String text) {
    assertThat(NumberFormats.format(value)).isEqualTo(text);
  }

  @Test
  void ticksAreFewDistinctAndEncloseTheData() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      double min = Math.pow(10, random.nextDouble(-18, 12));
      double max = trial % 10 == 0 ? min : min * (1 + Math.pow(10, random.nextDouble(-15, 9)));
      Scale scale =
          Scale.fit(
              new ChartAxis("", ChartAxis.Spacing.values()[trial % 4]),
              DoubleStream.of(min, max, Double.NaN));
      assertThat(scale.labels())
          .as("%s to %s", min, max)
          .hasSizeBetween(2, 9)
          .doesNotHaveDuplicates();
      assertThat(scale.fraction(min)).isBetween(-0.01, 1.01);
      assertThat(scale.fraction(max)).isBetween(-0.01, 1.01);
    }
  }

  @Test
  void tenSeriesHaveTenColours() {
    Chart chart = new Chart("", ChartAxis.linear("x"), ChartAxis.linear("y"));
    for (int i = 0; i < 10; i++) chart.scatter("", List.of(new Point(i, i)));
    assertThat(
            Pattern.compile("fill=.(#\\w+)")
                .matcher(chart.toHtml().markup())
                .results()
                .map(found -> found.group(1))
                .distinct())
        .hasSize(10);
  }

  @Test
  void pointsThatAnAxisCannotShowAreLeftOut() throws Exception {
    Html chart =
        new Chart("", ChartAxis.log2("x"), ChartAxis.log("y"))
            .scatter(
                "",
                List.of(new Point(1, 0), new Point(2, 3).between(-1, 4), new Point(Double.NaN, 1)))
            .toHtml();
    assertThat(
            ((Element) parse(chart).getElementsByTagName("svg").item(0))
                .getElementsByTagName("circle")
                .getLength())
        .isEqualTo(1);
  }
}
