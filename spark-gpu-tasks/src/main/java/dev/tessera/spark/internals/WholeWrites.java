package dev.tessera.spark.internals;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.MessageToMessageEncoder;
import java.io.IOException;
import java.util.List;
import org.apache.spark.network.protocol.UploadStream;

/**
 * Hands the socket an upload's body whole. Spark's encoder writes the same bytes, but 256 KiB at a
 * time.
 */
final class WholeWrites extends MessageToMessageEncoder<UploadStream> {
  /** Leaves an encrypted connection as it is. */
  static void addTo(Channel channel) {
    if (InPlaceReads.isInTheClear(channel)) channel.pipeline().addLast(new WholeWrites());
  }

  @Override
  protected void encode(ChannelHandlerContext context, UploadStream upload, List<Object> out)
      throws IOException {
    int frameBytes = Long.BYTES + upload.type().encodedLength() + upload.encodedLength();
    ByteBuf frame = context.alloc().ioBuffer(frameBytes).writeLong(frameBytes);
    upload.type().encode(frame);
    upload.encode(frame);
    out.add(frame);
    out.add(Unpooled.wrappedBuffer(upload.body().nioByteBuffer()));
  }
}
