import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tlafuzz.rewrite.Archive;
import tlafuzz.rewrite.RewriteTlc;

/**
 * Lists the edges of TLC that only an error takes: those behind an exception handler, and those after which the method
 * cannot return.
 *
 * <p>Arguments: the class path, and the instrumented jar to write. The list goes beside it.
 */
public final class ErrorEdges {
    private ErrorEdges() {}

    public static void main(String[] args) throws IOException {
        RewriteTlc.main(args);
        List<String> edges = new ArrayList<>();
        Archive.read(args[1]).forEach((file, bytes) -> {
            if (file.startsWith("tlc2/") && file.endsWith(".class")) {
                ClassFile.of().parse(bytes).methods()
                        .forEach(method -> method.code().ifPresent(code -> collect(code, edges)));
            }
        });
        Files.write(Path.of(args[1]).resolveSibling("error-edges.txt"), edges);
    }

    private static void collect(CodeModel model, List<String> edges) {
        List<CodeElement> code = model.elementList();
        Map<Label, Integer> places = new HashMap<>();
        List<List<Integer>> next = new ArrayList<>();
        List<List<Integer>> previous = new ArrayList<>();
        for (int place = 0; place < code.size(); place++) {
            previous.add(new ArrayList<>());
            if (code.get(place) instanceof LabelTarget target) {
                places.put(target.label(), place);
            }
        }
        for (int place = 0; place < code.size(); place++) {
            List<Integer> successors = new ArrayList<>(jumps(code.get(place)).map(places::get).toList());
            if (goesOn(code.get(place)) && place + 1 < code.size()) {
                successors.add(place + 1);
            }
            next.add(successors);
            for (int target : successors) {
                previous.get(target).add(place);
            }
        }
        var returns = IntStream.range(0, code.size()).filter(place -> code.get(place) instanceof ReturnInstruction);
        BitSet regular = reached(List.of(0), next);
        regular.and(reached(returns.boxed().toList(), previous));
        for (int place = regular.nextClearBit(1); place < code.size(); place = regular.nextClearBit(place + 1)) {
            if (calls(code.get(place), "tlafuzz/runtime/Edges", "hit")
                    && code.get(place - 1) instanceof ConstantInstruction edge) {
                edges.add(edge.constantValue().toString());
            }
        }
    }

    private static Stream<Label> jumps(CodeElement element) {
        return switch (element) {
            case BranchInstruction branch -> Stream.of(branch.target());
            case TableSwitchInstruction table -> arms(table.cases(), table.defaultTarget());
            case LookupSwitchInstruction lookup -> arms(lookup.cases(), lookup.defaultTarget());
            default -> Stream.of();
        };
    }

    private static Stream<Label> arms(List<SwitchCase> cases, Label other) {
        return Stream.concat(cases.stream().map(SwitchCase::target), Stream.of(other));
    }

    private static boolean goesOn(CodeElement element) {
        if (element instanceof BranchInstruction branch) {
            return branch.opcode() != Opcode.GOTO && branch.opcode() != Opcode.GOTO_W;
        }
        boolean ends = element instanceof ReturnInstruction || element instanceof ThrowInstruction;
        return !ends && jumps(element).findAny().isEmpty() && !calls(element, "util/Assert", "fail");
    }

    private static boolean calls(CodeElement element, String owner, String method) {
        return element instanceof InvokeInstruction call
                && call.owner().asInternalName().equals(owner)
                && call.name().equalsString(method);
    }

    private static BitSet reached(List<Integer> starts, List<List<Integer>> links) {
        var seen = new BitSet();
        for (var pending = new ArrayDeque<>(starts); !pending.isEmpty(); ) {
            int place = pending.pop();
            if (!seen.get(place)) {
                seen.set(place);
                pending.addAll(links.get(place));
            }
        }
        return seen;
    }
}
