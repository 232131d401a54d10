package dev.tessera.table;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A table's steps as one program, which keeps every column.
 *
 * @param source the columns of input 0
 * @param rows in each partition
 */
record TableProgram(Schema source, List<Integer> rows, List<Stage> stages) implements Program {
  /** One step, over handles by column and then by partition. */
  sealed interface Stage extends Serializable {
    void submitTo(TaskGraph graph, List<Integer> rows, Map<Integer, List<Handle>> columns);
  }

  record NewColumn(int column, ElementType type, Codelet perRow, List<Integer> operands)
      implements Stage {
    @Override
    public void submitTo(TaskGraph graph, List<Integer> rows, Map<Integer, List<Handle>> columns) {
      List<Handle> outputs = new ArrayList<>();
      for (int partition = 0; partition < rows.size(); partition++) {
        int count = rows.get(partition);
        List<Access> accesses = new ArrayList<>();
        for (int operand : operands) accesses.add(handleOf(columns, operand, partition).read());
        outputs.add(graph.create(type, count, partition));
        accesses.add(outputs.get(partition).write());
        if (count > 0) {
          graph.submit(perRow.flops(perRow.flops() * count).on(accesses.toArray(Access[]::new)));
        }
      }
      List<Handle> replaced = columns.put(column, outputs);
      if (replaced != null) replaced.forEach(graph::discard);
    }
  }

  record Custom(Table.Transformation transformation, Schema schema) implements Stage {
    @Override
    public void submitTo(TaskGraph graph, List<Integer> rows, Map<Integer, List<Handle>> columns) {
      transformation.submitTo(graph, new View(schema, rows, columns));
    }
  }

  private record View(Schema schema, List<Integer> rowCounts, Map<Integer, List<Handle>> handles)
      implements Columns {
    @Override
    public int partitions() {
      return rowCounts.size();
    }

    @Override
    public int rows(int partition) {
      return rowCounts.get(partition);
    }

    @Override
    public Handle column(String name, int partition) {
      return handleOf(handles, schema.numericIndexOf(name), partition);
    }
  }

  @Override
  public void submitTo(TaskGraph graph) {
    Map<Integer, List<Handle>> columns = new TreeMap<>();
    for (int column = 0; column < source.width(); column++) {
      ElementType type = source.typeOf(column);
      if (type == null) continue;
      List<Handle> handles = new ArrayList<>();
      for (int partition = 0; partition < rows.size(); partition++) {
        handles.add(graph.input(0, column, type, rows.get(partition), partition));
      }
      columns.put(column, handles);
    }
    stages.forEach(stage -> stage.submitTo(graph, rows, columns));
    columns.forEach((column, handles) -> handles.forEach(handle -> graph.keep(column, handle)));
    for (int partition = 0; partition < rows.size(); partition++) {
      graph.keep(
          Schema.PASSENGERS_KEY,
          graph.input(0, Schema.PASSENGERS_KEY, ElementType.BYTE, 0, partition));
      graph.keep(Schema.ROWS_KEY, graph.input(0, Schema.ROWS_KEY, ElementType.INT, 1, partition));
    }
  }

  /** Whether tasks may need values from other partitions. */
  boolean mayExchange() {
    return stages.stream().anyMatch(Custom.class::isInstance);
  }

  private static Handle handleOf(Map<Integer, List<Handle>> columns, int column, int partition) {
    return Objects.requireNonNull(columns.get(column)).get(partition);
  }
}
