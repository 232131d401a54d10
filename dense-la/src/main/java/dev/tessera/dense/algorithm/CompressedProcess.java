package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Accuracy;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.PackedKernels.Far;
import dev.tessera.dense.kernel.PackedProducts;
import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.kernel.Update;
import dev.tessera.dense.space.Boxes;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A Gaussian process on compressed tiles. New sites are further rows S = K(sites, points)
 * inverse(L') of the factor, which compress as well as L does. All operands are FP64, in L's tile
 * size, and ordered in space.
 *
 * @param boxes of the points' blocks, and then of the sites' if there are any
 */
public record CompressedProcess(Covariances covariance, Boxes boxes, Accuracy accuracy)
    implements Serializable {
  private static final int FEWEST_ROWS_AT_ONCE = 8;

  /** The factor of the points' covariances, with a column of noise on the diagonal. */
  public CompressedTiles factor(
      TaskGraph graph, BlasKernels kernels, Tiles points, Tiles noise, Layout layout) {
    KernelTiles source =
        new KernelTiles(
            graph,
            (i, tile) -> graph.submit(Elementwise.apply(Rule.ADD, noise.tile(i, 0), tile)),
            points);
    CompressedTiles l = new CompressedTiles(graph, layout);
    sweeper(graph, kernels, l, source).factor(l.rows, l.diagonal);
    source.discard();
    return l;
  }

  /** S times some columns, and then what is left of each site's variance. */
  public Tiles predict(
      TaskGraph graph,
      BlasKernels kernels,
      CompressedTiles l,
      List<Tiles> operands,
      Layout layout) {
    KernelTiles source = new KernelTiles(graph, (i, tile) -> {}, operands.get(0), operands.get(1));
    Tiles columns = operands.get(2);
    Tiles result = Tiles.create(graph, layout);
    inGroups(
        graph,
        l,
        sweeper(graph, kernels, l, source),
        rowsOfSites(graph, l, layout, false),
        row -> {
          Handle variances = squaresOf(graph, kernels, row);
          source.maker.remainingVariance(source.blocks.get(row.block()), variances);
          Copying.store(graph, Tile.column(variances), result, row.firstRow(), columns.cols());
          for (int col = 0; col < columns.tileCols(); col++) {
            Tile means = product(graph, kernels, row, 0, l.rows.size(), columns, col);
            Copying.store(graph, means, result, row.firstRow(), (long) col * l.side());
          }
        });
    source.discard();
    return result;
  }

  /** The diagonal of inverse(L L'): the sums of squares of the rows of inverse(L'). */
  public Tiles inverseDiagonal(
      TaskGraph graph, BlasKernels kernels, CompressedTiles l, Layout layout) {
    int count = l.rows.size();
    List<FactorRow> rows =
        l.rows.stream()
            .map(
                row ->
                    new FactorRow(
                        row.block(),
                        row.firstRow(),
                        row.size(),
                        row.owner(),
                        row.block(),
                        new PackedTile[count]))
            .toList();
    Tiles result = Tiles.create(graph, layout);
    inGroups(
        graph,
        l,
        sweeper(graph, kernels, l, new Identity(graph)),
        rows,
        row ->
            Copying.store(
                graph, Tile.column(squaresOf(graph, kernels, row)), result, row.firstRow(), 0));
    return result;
  }

  /**
   * Normal numbers times the factor of the sites' conditional covariance, which is where L would go
   * on if the sites were further points.
   */
  public Tiles draw(
      TaskGraph graph,
      BlasKernels kernels,
      CompressedTiles l,
      List<Tiles> operands,
      double jitter,
      Layout layout) {
    KernelTiles source =
        new KernelTiles(
            graph,
            (i, tile) -> graph.submit(Elementwise.apply(Rule.affine(1, jitter), tile)),
            operands.get(0),
            operands.get(1));
    Tiles normals = operands.get(2);
    LeftLooking sweeper = sweeper(graph, kernels, l, source);
    List<FactorRow> rows = rowsOfSites(graph, l, layout, true);
    for (FactorRow pivot : l.rows) sweeper.column(rows, pivot, l.diagonal.get(pivot.block()));
    List<Tile> diagonal = new ArrayList<>();
    sweeper.factor(rows, diagonal);
    Tiles result = Tiles.create(graph, layout);
    for (int i = 0; i < rows.size(); i++) {
      FactorRow row = rows.get(i);
      for (int col = 0; col < normals.tileCols(); col++) {
        Tile draws = product(graph, kernels, row, l.rows.size(), row.block(), normals, col);
        kernels.gemm(graph, 1, diagonal.get(i), normals.tile(i, col), draws, Update.ADD);
        Copying.store(graph, draws, result, row.firstRow(), (long) col * l.side());
      }
      row.discard(graph, row.block());
      graph.discard(diagonal.get(i).handle());
    }
    source.discard();
    return result;
  }

  private LeftLooking sweeper(
      TaskGraph graph, BlasKernels kernels, CompressedTiles l, LeftLooking.Source source) {
    return new LeftLooking(graph, kernels, l.side(), accuracy, boxes, source);
  }

  /** Makes and uses rows in groups that take less memory than L. */
  private static void inGroups(
      TaskGraph graph,
      CompressedTiles l,
      LeftLooking sweeper,
      List<FactorRow> rows,
      Consumer<FactorRow> use) {
    int size = Math.max(FEWEST_ROWS_AT_ONCE * graph.ranks(), l.rows.size() / 4);
    for (int from = 0; from < rows.size(); from += size) {
      List<FactorRow> group = rows.subList(from, Math.min(from + size, rows.size()));
      for (FactorRow pivot : l.rows) sweeper.column(group, pivot, l.diagonal.get(pivot.block()));
      for (FactorRow row : group) {
        use.accept(row);
        row.discard(graph, l.rows.size());
      }
    }
  }

  private static List<FactorRow> rowsOfSites(
      TaskGraph graph, CompressedTiles l, Layout layout, boolean toDiagonal) {
    List<FactorRow> rows = new ArrayList<>();
    for (int i = 0; i < layout.tileRows(); i++) {
      int block = l.rows.size() + i;
      PackedTile[] tiles = new PackedTile[toDiagonal ? block : l.rows.size()];
      rows.add(
          new FactorRow(block, (long) i * l.side(), layout.rowsOf(i), i % graph.ranks(), 0, tiles));
    }
    return rows;
  }

  private static Handle squaresOf(TaskGraph graph, BlasKernels kernels, FactorRow row) {
    Handle totals = graph.create(ElementType.DOUBLE, row.size(), row.owner());
    for (int k = row.from(); k < row.tiles().length; k++) {
      new PackedProducts(graph, kernels).addSquares(row.tiles()[k], totals);
    }
    return totals;
  }

  /** A range of a row's tiles, times a column of as many tiles. */
  private static Tile product(
      TaskGraph graph, BlasKernels kernels, FactorRow row, int from, int to, Tiles x, int col) {
    Tile sum =
        Tile.create(graph, ElementType.DOUBLE, row.size(), x.tile(0, col).cols(), row.owner());
    for (int k = from; k < to; k++) {
      new PackedProducts(graph, kernels).add(1, row.tiles()[k], false, x.tile(k - from, col), sum);
    }
    return sum;
  }

  private record Identity(TaskGraph graph) implements LeftLooking.Source {
    @Override
    public void fill(int i, int j, Tile target) {
      if (i == j) graph.submit(Elementwise.apply(Rule.affine(1, 1), target.diagonal()));
    }

    @Override
    public boolean knowsFar() {
      return true;
    }

    @Override
    public @Nullable Far far(int i, int j) {
      return null;
    }
  }

  private final class KernelTiles implements LeftLooking.Source {
    final KernelMatrix maker;
    final List<Tile> blocks = new ArrayList<>();
    private final TaskGraph graph;
    private final BiConsumer<Integer, Tile> addToDiagonal;

    KernelTiles(TaskGraph graph, BiConsumer<Integer, Tile> addToDiagonal, Tiles... sets) {
      this.graph = graph;
      this.addToDiagonal = addToDiagonal;
      maker = new KernelMatrix(graph, covariance);
      for (Tiles points : sets) blocks.addAll(maker.blocksOf(points, points.tileHeight()));
    }

    @Override
    public void fill(int i, int j, Tile target) {
      maker.fill(blocks.get(i), blocks.get(j), target);
      if (i == j) addToDiagonal.accept(i, target.diagonal());
    }

    @Override
    public boolean knowsFar() {
      return covariance.hasLines();
    }

    @Override
    public Far far(int i, int j) {
      return new Far(covariance, blocks.get(i), blocks.get(j));
    }

    void discard() {
      blocks.forEach(block -> graph.discard(block.handle()));
    }
  }
}
