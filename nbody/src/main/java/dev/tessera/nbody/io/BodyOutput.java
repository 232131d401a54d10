package dev.tessera.nbody.io;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ParquetFolder;
import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Where a simulation's bodies go. An earlier output stays until the new one is whole. */
public final class BodyOutput {
  private static final String SETTINGS_FILE = "_tessera.json";

  /** A spreadsheet would run such text as a formula. */
  private static final Pattern FORMULA = Pattern.compile("[=+@\\-\\t\\r].*", Pattern.DOTALL);

  private final String name;
  private final Configuration conf;
  private final Path target;

  /** Refuses a place that cannot be written, or that holds something else. */
  public BodyOutput(String name, Configuration conf) {
    this.name = name;
    this.conf = conf;
    target = HadoopFiles.resolve(name, conf);
    if (isCsv()) {
      HadoopFiles.writable(name, conf);
    } else {
      folder().requireReplaceable();
    }
  }

  public boolean isCsv() {
    return name.toLowerCase(Locale.ROOT).endsWith(".csv");
  }

  public void writeCsv(Dataset<Row> state) {
    HadoopFiles.write(
        target,
        conf,
        bytes -> {
          Writer out = new BufferedWriter(new OutputStreamWriter(bytes, StandardCharsets.UTF_8));
          out.write(
              Stream.of(state.columns())
                  .map(BodyOutput::cellOf)
                  .collect(Collectors.joining(",", "", "\n")));
          for (Iterator<Row> rows = state.javaRDD().toLocalIterator(); rows.hasNext(); ) {
            Row row = rows.next();
            out.write(
                IntStream.range(0, row.size())
                    .mapToObj(column -> cellOf(row.get(column)))
                    .collect(Collectors.joining(",", "", "\n")));
          }
          out.flush();
        });
  }

  public void writeParquet(Dataset<Row> snapshots, Map<String, Object> settings) {
    folder()
        .write(
            draft -> {
              snapshots.write().parquet(draft.toString());
              HadoopFiles.write(
                  new Path(draft, SETTINGS_FILE),
                  conf,
                  out -> out.write(new ObjectMapper().writeValueAsBytes(settings)));
            });
  }

  private ParquetFolder folder() {
    return new ParquetFolder(target, conf, SETTINGS_FILE, "a simulation's output");
  }

  private static String cellOf(@Nullable Object value) {
    if (!(value instanceof String text)) return Objects.toString(value, "");
    return StringEscapeUtils.escapeCsv(FORMULA.matcher(text).matches() ? "'" + text : text);
  }
}
