package dev.tessera.spark.internals;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.apache.spark.SecurityManager;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.client.RpcResponseCallback;
import org.apache.spark.network.client.StreamCallbackWithID;
import org.apache.spark.network.client.TransportClient;
import org.apache.spark.network.client.TransportClientFactory;
import org.apache.spark.network.crypto.AuthClientBootstrap;
import org.apache.spark.network.crypto.AuthServerBootstrap;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.server.OneForOneStreamManager;
import org.apache.spark.network.server.RpcHandler;
import org.apache.spark.network.server.StreamManager;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.util.TransportConf;
import scala.Option;

/**
 * Messages and bulk data between executors, over Spark's network library and under its security
 * settings. The block manager, the only public path, is five times slower and copies to the heap.
 */
public final class PeerTransport implements AutoCloseable {
  private static final String MODULE = "tessera";
  private static final int THREADS_OF_A_SMALL_NODE = 4;
  private static final int CORES_PER_THREAD = 4;

  /** Where an executor listens. */
  public record Address(String host, int port) implements Serializable {}

  /** What this executor does with what arrives. Throwing refuses the message. */
  public interface Receiver {
    void onMessage(ByteBuffer message);

    Upload onUpload(ByteBuffer header);
  }

  /** Data on its way in. */
  public interface Upload {
    /**
     * The direct memory to fill, which has the body's size. Its position tells how far that got.
     */
    ByteBuffer place();

    /** Called once, last. Throwing fails the sender's upload and leaves the connection open. */
    void end(boolean whole);
  }

  private record Connection(Address peer, int number) {}

  private final Map<Connection, TransportClient> connections = new ConcurrentHashMap<>();
  private final TransportContext context;
  private final TransportServer server;
  private final TransportClientFactory clients;
  private final Address address;

  /**
   * Starts to listen.
   *
   * @param port 0 for any
   */
  public PeerTransport(SparkEnv env, int port, int cores, Receiver receiver) {
    SecurityManager security = env.securityManager();
    int fewest = Math.min(Math.max(cores, 2), THREADS_OF_A_SMALL_NODE);
    TransportConf conf = transportConf(env, Math.max(fewest, cores / CORES_PER_THREAD));
    boolean authenticate = security.isAuthenticationEnabled();
    String host = env.blockManager().blockManagerId().host();
    context = new TransportContext(conf, new Handler(receiver));
    server =
        context.createServer(
            host,
            port,
            authenticate ? List.of(new AuthServerBootstrap(conf, security)) : List.of());
    clients =
        context.createClientFactory(
            authenticate
                ? List.of(new AuthClientBootstrap(conf, env.conf().getAppId(), security))
                : List.of());
    address = new Address(host, server.getPort());
  }

  public Address address() {
    return address;
  }

  /**
   * May block to connect. The result completes when the peer has taken the message, which waits
   * behind no upload.
   */
  public CompletableFuture<Void> send(Address peer, ByteBuffer message) {
    return request(new Connection(peer, -1), (client, reply) -> client.sendRpc(message, reply));
  }

  /**
   * As {@link #send}, on the connection of this number. The body is read in place, until the result
   * completes in either way.
   */
  public CompletableFuture<Void> upload(
      Address peer, int connection, ByteBuffer header, ByteBuffer body) {
    return request(
        new Connection(peer, connection),
        (client, reply) ->
            client.uploadStream(new NioManagedBuffer(header), new NioManagedBuffer(body), reply));
  }

  @Override
  public void close() {
    connections.values().forEach(TransportClient::close);
    clients.close();
    server.close();
    context.close();
  }

  private CompletableFuture<Void> request(
      Connection connection, BiConsumer<TransportClient, RpcResponseCallback> call) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    try {
      TransportClient client = clientOf(connection);
      call.accept(client, new Reply(client, done));
    } catch (IOException | RuntimeException e) {
      done.completeExceptionally(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      done.completeExceptionally(e);
    }
    return done;
  }

  /**
   * Spark's own pool picks at random, and so would put two stripes of a value on one connection.
   */
  private TransportClient clientOf(Connection connection) throws IOException, InterruptedException {
    TransportClient known = connections.get(connection);
    if (known != null && known.isActive()) return known;
    TransportClient opened =
        clients.createUnmanagedClient(connection.peer.host, connection.peer.port);
    WholeWrites.addTo(opened.getChannel());
    TransportClient used =
        connections.merge(connection, opened, (other, own) -> other.isActive() ? other : own);
    if (!used.equals(opened)) opened.close();
    return used;
  }

  /** Spark 4 added an argument for TLS. */
  public static TransportConf transportConf(SparkEnv env, int threads) {
    SparkConf conf =
        env.conf().clone().setIfMissing("spark.tessera.io.connectionCreationTimeout", "20s");
    if (LowWaterMark.WORKS) conf.setIfMissing("spark.tessera.io.mode", "EPOLL");
    List<Object> arguments = new ArrayList<>(List.of(conf, MODULE, threads, Option.empty()));
    try {
      Method factory =
          Arrays.stream(SparkTransportConf.class.getMethods())
              .filter(method -> method.getName().equals("fromSparkConf"))
              .findFirst()
              .orElseThrow();
      if (factory.getParameterCount() > arguments.size()) {
        arguments.add(
            Option.apply(
                SecurityManager.class.getMethod("getRpcSSLOptions").invoke(env.securityManager())));
      }
      return (TransportConf) factory.invoke(null, arguments.toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Spark's network library has changed", e);
    }
  }

  private record Reply(TransportClient client, CompletableFuture<Void> done)
      implements RpcResponseCallback {
    @Override
    public void onSuccess(ByteBuffer response) {
      done.complete(null);
    }

    /** Only a closed channel is sure to have let go of the body. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void onFailure(Throwable cause) {
      client.getChannel().close().addListener(closed -> done.completeExceptionally(cause));
    }
  }

  private static final class Handler extends RpcHandler {
    private final Receiver receiver;
    private final StreamManager noStreams = new OneForOneStreamManager();

    Handler(Receiver receiver) {
      this.receiver = receiver;
    }

    @Override
    public void channelActive(TransportClient client) {
      client.getChannel().config().setRecvByteBufAllocator(new InPlaceReads(client.getChannel()));
    }

    @Override
    public void receive(TransportClient client, ByteBuffer message, RpcResponseCallback reply) {
      receiver.onMessage(message);
      reply.onSuccess(ByteBuffer.allocate(0));
    }

    @Override
    public StreamCallbackWithID receiveStream(
        TransportClient client, ByteBuffer header, RpcResponseCallback reply) {
      return new Stream(
          receiver.onUpload(header), client.getChannel().config().getRecvByteBufAllocator());
    }

    @Override
    public StreamManager getStreamManager() {
      return noStreams;
    }
  }

  private static final class Stream implements StreamCallbackWithID {
    private final Upload upload;
    private final InPlaceReads reads;
    private boolean ended;

    Stream(Upload upload, InPlaceReads reads) {
      this.upload = upload;
      this.reads = reads;
      reads.aimAt(upload.place());
    }

    @Override
    public String getID() {
      return MODULE;
    }

    @Override
    public void onData(String id, ByteBuffer bytes) {
      if (!ended) InPlaceReads.deliver(bytes, upload.place());
    }

    @Override
    public void onComplete(String id) {
      end(true);
    }

    @Override
    public void onFailure(String id, Throwable cause) {
      end(false);
    }

    private void end(boolean whole) {
      if (ended) return;
      ended = true;
      reads.aimAt(null);
      upload.end(whole);
    }
  }
}
