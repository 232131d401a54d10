package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Covariance;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes tiles of covariances from matrices of points, whatever their tile size and precision. */
public final class KernelMatrix {
  private final TaskGraph graph;
  private final Covariances covariance;
  private final Covariances.Tasks tasks;

  KernelMatrix(TaskGraph graph, Covariances covariance) {
    this.graph = graph;
    this.covariance = covariance;
    tasks = covariance.in(graph);
  }

  /** A column of each point's own. */
  public static Tiles variances(
      TaskGraph graph, Covariances covariance, Tiles points, Layout layout) {
    KernelMatrix maker = new KernelMatrix(graph, covariance);
    Tiles result = Tiles.create(graph, layout);
    for (Tile block : maker.blocksOf(points, layout.tileHeight())) {
      Handle variances = graph.create(ElementType.DOUBLE, block.rows(), block.owner());
      maker.remainingVariance(block, variances);
      Copying.store(graph, Tile.column(variances), result, block.firstRow(), 0);
      graph.discard(block.handle());
    }
    return result;
  }

  /** For a symmetric layout, the two sets of points must be the same. */
  public static Tiles between(
      TaskGraph graph, Covariances covariance, Tiles left, Tiles right, Layout layout) {
    KernelMatrix maker = new KernelMatrix(graph, covariance);
    boolean symmetric = layout.structure() == Layout.Structure.SYMMETRIC;
    List<Tile> lefts = maker.blocksOf(left, layout.tileHeight());
    List<Tile> rights = symmetric ? lefts : maker.blocksOf(right, layout.tileWidth());
    Tiles result = Tiles.create(graph, layout);
    layout.forEachStored((i, j) -> maker.fill(lefts.get(i), rights.get(j), result.tile(i, j)));
    Stream.concat(lefts.stream(), rights.stream())
        .map(Tile::handle)
        .distinct()
        .forEach(graph::discard);
    return result;
  }

  List<Tile> blocksOf(Tiles points, int side) {
    List<Tile> blocks = new ArrayList<>();
    for (long first = 0; first < points.rows(); first += side) {
      blocks.add(block(points, first, side, blocks.size() % graph.ranks()));
    }
    return blocks;
  }

  Tile block(Tiles points, long first, int side, int owner) {
    int rows = (int) Math.min(side, points.rows() - first);
    int axes = covariance.axes();
    Tile block =
        Tile.of(graph.create(ElementType.DOUBLE, rows * axes, owner), first, 0, rows, axes);
    int columns = covariance.columns();
    Copying.gather(graph, Rule.SET, points, first, 0, block.part(0, axes - columns, rows, columns));
    if (covariance.onSphere()) graph.submit(Covariance.placeOnSphere(block));
    return block;
  }

  void fill(Tile left, Tile right, Tile target) {
    tasks.between(left, right, target);
  }

  void remainingVariance(Tile points, Handle explained) {
    tasks.remainingVariance(points, explained);
  }
}
