package dev.tessera.spark.internals;

import dev.tessera.graph.Handle;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandler;
import io.netty.util.UncheckedBooleanSupplier;
import io.netty.util.internal.PlatformDependent;
import java.nio.ByteBuffer;
import org.apache.spark.network.util.TransportFrameDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Has one connection's socket read an upload's body straight into its place. Only the connection's
 * own thread may call it.
 */
final class InPlaceReads extends AdaptiveRecvByteBufAllocator {
  /** Netty reads 64 KiB at a time by default, which spends a tile's cost on system calls. */
  private static final int MOST_BUFFERED_BYTES = 512 << 10;

  /** Enough for headers and small values. What it holds of a large one must be copied. */
  private static final int BYTES_BETWEEN_BODIES = 16 << 10;

  private final Channel channel;
  private final LowWaterMark mark;
  private boolean inTheClear;
  private @Nullable ByteBuffer place;

  InPlaceReads(Channel channel) {
    super(1 << 10, 1 << 16, MOST_BUFFERED_BYTES);
    this.channel = channel;
    mark = new LowWaterMark(channel);
  }

  /** The next bytes on the wire fill this direct buffer; null once they no longer may. */
  void aimAt(@Nullable ByteBuffer next) {
    place = next;
    if (next != null && !inTheClear) inTheClear = isInTheClear(channel);
  }

  /** Adds what has arrived to its place, unless it was read there. */
  static void deliver(ByteBuffer arrived, ByteBuffer place) {
    if (arrived.isDirect() && addressOf(arrived) == addressOf(place)) {
      place.position(place.position() + arrived.remaining());
    } else {
      place.put(arrived);
    }
  }

  @Override
  @SuppressWarnings("deprecation")
  public Handle newHandle() {
    return new Reads((ExtendedHandle) super.newHandle());
  }

  /** Spark's ciphers stand before its decoder, and may keep the buffer that they are given. */
  static boolean isInTheClear(Channel channel) {
    return channel.pipeline().toMap().values().stream()
            .filter(ChannelInboundHandler.class::isInstance)
            .findFirst()
            .orElseThrow()
        instanceof TransportFrameDecoder;
  }

  private static long addressOf(ByteBuffer buffer) {
    return PlatformDependent.directBufferAddress(buffer) + buffer.position();
  }

  private final class Reads extends DelegatingHandle implements ExtendedHandle {
    Reads(ExtendedHandle usual) {
      super(usual);
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator pool) {
      if (!inTheClear) return super.allocate(pool);
      if (place == null || !place.hasRemaining()) return pool.ioBuffer(BYTES_BETWEEN_BODIES);
      return Unpooled.wrappedBuffer(place.slice()).clear();
    }

    @Override
    public void readComplete() {
      super.readComplete();
      if (inTheClear) mark.expect(place == null ? 0 : place.remaining());
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMoreData) {
      return ((ExtendedHandle) delegate()).continueReading(maybeMoreData);
    }
  }
}
