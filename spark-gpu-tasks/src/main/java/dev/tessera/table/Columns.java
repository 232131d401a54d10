package dev.tessera.table;

import dev.tessera.graph.Handle;

/** A table's numeric columns inside a program. */
public interface Columns {
  int partitions();

  int rows(int partition);

  /**
   * One partition of a column, owned by the rank of that number. Its length must not be changed.
   */
  Handle column(String name, int partition);
}
