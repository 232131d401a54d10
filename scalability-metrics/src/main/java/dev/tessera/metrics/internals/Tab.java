package dev.tessera.metrics.internals;

import dev.tessera.html.Html;
import dev.tessera.html.Page;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.show.Findings;
import dev.tessera.metrics.show.Records;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.ui.JettyUtils;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.UIUtils;
import scala.Function0;
import scala.Function1;
import scala.Option;
import scala.xml.Unparsed;

/**
 * The Tessera tab. A {@code WebUIPage} would have to name Spark 3's servlet API or Spark 4's, so
 * the tab has none. Its handlers are made from functions, to which a request is just an object.
 */
final class Tab extends SparkUITab {
  private final SparkUI ui;

  private Tab(SparkUI ui) {
    super(ui, "tessera");
    this.ui = ui;
  }

  /** Only warns if this Spark's UI is not as expected. */
  static void attach(SparkUI ui, Supplier<Optional<RunMetrics>> figures) {
    try {
      Tab tab = new Tab(ui);
      tab.serve("/tessera", "text/html", request -> tab.page(request, figures.get()));
      tab.serve(
          "/tessera/json",
          "application/json",
          request -> Records.toJson(Findings.of(figures.get().stream().toList()).toFields()));
      ui.attachTab(tab);
    } catch (RuntimeException | LinkageError e) {
      LiveApplication.warn("The Tessera tab cannot be added to this Spark's UI: " + e);
    }
  }

  /** After Spark's own tabs. */
  @Override
  public int displayOrder() {
    return Integer.MAX_VALUE;
  }

  private String page(Object request, Optional<RunMetrics> run) {
    Html body =
        run.map(
                found ->
                    Findings.toTab(
                        found, (String) Reflect.call(request, "getParameter", "instanceType")))
            .orElse(
                Html.paragraph(
                    "This server stored the application before it had Tessera's jar. Clear spark.history.store.path to read it again."));
    Function0<Object> content = () -> new Unparsed(Page.embedded(body).markup());
    return "<!DOCTYPE html>"
        + Reflect.call(
            UIUtils.class,
            "headerSparkPage",
            request,
            "Tessera",
            content,
            this,
            Option.empty(),
            false,
            false);
  }

  private void serve(String path, String contentType, Function1<Object, String> respond) {
    Object parameters;
    try {
      Function1<Object, String> text = Object::toString;
      parameters =
          Class.forName(JettyUtils.class.getName() + "$ServletParams")
              .getConstructor(Function1.class, String.class, Function1.class)
              .newInstance(respond, contentType, text);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Spark's ServletParams has changed", e);
    }
    Reflect.call(
        ui,
        "attachHandler",
        Reflect.call(
            JettyUtils.class,
            "createServletHandler",
            path,
            parameters,
            ui.conf(),
            ui.getBasePath()));
  }
}
