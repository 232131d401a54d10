package dev.tessera.spark.internals;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.channel.epoll.EpollSocketChannel;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

class LowWaterMarkTest {
  private final Semaphore bytesRead = new Semaphore(0);

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void aSocketWakesForWhatIsExpectedAndNotBefore() throws Exception {
    Assumptions.assumeTrue(LowWaterMark.WORKS, "needs epoll and Linux 6");
    EpollEventLoopGroup thread = new EpollEventLoopGroup(1);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Channel channel =
          new Bootstrap()
              .group(thread)
              .channel(EpollSocketChannel.class)
              .handler(new Counter())
              .connect(server.getLocalSocketAddress())
              .sync()
              .channel();
      LowWaterMark mark = new LowWaterMark(channel);
      try (Socket peer = server.accept()) {
        mark.expect(1000);
        peer.getOutputStream().write(new byte[999]);
        assertThat(bytesRead.tryAcquire(100, MILLISECONDS)).isFalse();
        peer.getOutputStream().write(0);
        bytesRead.acquire(1000);

        // A header may come in before the mark has been lowered for it.
        peer.getOutputStream().write(new byte[10]);
        mark.expect(0);
        bytesRead.acquire(10);

        // No buffer holds that much, and the sender must not wait for ever.
        mark.expect(1 << 30);
        peer.getOutputStream().write(new byte[128 << 20]);
      }
      bytesRead.acquire(128 << 20);
    } finally {
      thread.shutdownGracefully();
    }
  }

  private final class Counter extends SimpleChannelInboundHandler<ByteBuf> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      bytesRead.release(bytes.readableBytes());
    }
  }
}
