package tlafuzz.worker;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import tlafuzz.runtime.Edges;
import tlafuzz.runtime.Errors;
import tlafuzz.runtime.Exit;
import tlafuzz.runtime.Features;

/**
 * Serves runs of a rewritten checker's main class over standard input and output.
 *
 * <p>Numbers are 32 bits, big-endian, and a block is its length and then its bytes. A request is a
 * timeout in milliseconds, a count, and that many blocks: the command line. The reply is the exit
 * status, 1 or 0 for whether this JVM is fit for another run, the same for whether the run was out
 * of time, and a block each of output, edge counters, {@link Features} and {@link Errors}. The output
 * of a run that was out of time is the list of the methods that it was in.
 */
public final class Worker {
    private static final long MAX_NATIVE_BYTES = 1L << 30;
    private static final long PAGE_BYTES = 4096;

    private Worker() {}

    /** Serves requests until the input ends. */
    public static void main(String[] args) throws IOException, InterruptedException, ReflectiveOperationException {
        var requests = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        var replies = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        // A checker may catch its own exit and complain of it, which a process that has exited cannot do.
        var output = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                super.write(bytes, offset, Exit.hasHappened() ? 0 : length);
            }
        };
        // Scala keeps the first stream that it sees, so there is only one, and it cannot be closed.
        var console = new PrintStream(output, true, StandardCharsets.UTF_8) {
            @Override
            public void close() {
                flush();
            }
        };
        var runner = new Runner();
        System.setIn(InputStream.nullInputStream());
        try {
            while (true) {
                Duration timeout = Duration.ofMillis(requests.readInt());
                String[] commandLine = readRequest(requests);
                output.reset();
                // The streams are set for each run, in case the checker replaced them.
                System.setOut(console);
                System.setErr(console);
                Runner.Result result = runner.run(commandLine, timeout);
                replies.writeInt(result.status());
                replies.writeInt(result.reusable() && !isBloated() ? 1 : 0);
                String stuckIn = result.stuckIn();
                replies.writeInt(stuckIn == null ? 0 : 1);
                writeBlock(replies, stuckIn == null ? output.toByteArray() : stuckIn.getBytes(StandardCharsets.UTF_8));
                writeBlock(replies, Edges.drain());
                writeBlock(replies, Features.drain(commandLine[commandLine.length - 1].replace(".tla", "")));
                // Asking for the lines of the features has taken edges that belong to no run.
                Edges.drain();
                writeBlock(replies, Errors.drain().getBytes(StandardCharsets.UTF_8));
                replies.flush();
            }
        } catch (EOFException e) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Whether native code has leaked too much memory outside the heap. Only Linux tells the resident size cheaply. */
    private static boolean isBloated() throws IOException {
        Path statm = Path.of("/proc/self/statm");
        long limit = Runtime.getRuntime().maxMemory() + MAX_NATIVE_BYTES;
        return Files.exists(statm) && Long.parseLong(Files.readString(statm).split(" ")[1]) * PAGE_BYTES > limit;
    }

    private static String[] readRequest(DataInputStream in) throws IOException {
        String[] commandLine = new String[in.readInt()];
        for (int i = 0; i < commandLine.length; i++) {
            commandLine[i] = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
        }
        return commandLine;
    }

    private static void writeBlock(DataOutputStream out, byte[] block) throws IOException {
        out.writeInt(block.length);
        out.write(block);
    }
}
